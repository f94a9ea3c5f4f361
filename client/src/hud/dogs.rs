//! Choosing which dog to address: one's own, or somebody else's that is near.

use courtyard_link::client::Tone;
use courtyard_link::{Command, View};
use courtyard_protocol::{Id, Intent};
use eframe::egui::{ComboBox, Ui};

use crate::shell::ClientHandle;

const NEAR_METRES: f32 = 12.0;

#[derive(Default)]
pub(super) struct Dogs {
    /// The dog that the "next dog" key last asked to address, and the dog that was addressed at that time. If the
    /// addressed dog has not changed since, the request was refused, and the next press skips past the refusing dog.
    asked: Option<(Id, Option<Id>)>,
}

struct Choice {
    id: Id,
    label: String,
    is_mine: bool,
}

impl Dogs {
    pub fn address_next(&mut self, client: &ClientHandle) {
        let next = self.next(client.view());
        if let Some(dog) = next {
            address(client, dog);
        }
    }

    /// Calls the selected dog, by addressing it again.
    pub fn call(client: &ClientHandle) {
        let view = client.view();
        match view.me.dog.zip(view.my_dog()) {
            Some((id, dog)) => {
                address(client, id);
                client.notify(Tone::Info, format!("you call {}", dog.name));
            }
            None => client.notify(Tone::Error, "you have no dog to call"),
        }
    }

    fn next(&mut self, view: &View) -> Option<Id> {
        let refused = self.asked.filter(|(_, addressed)| *addressed == view.me.dog).map(|(asked, _)| asked);
        let choices = choices(view);
        let after = choices.iter().position(|choice| Some(choice.id) == refused.or(view.me.dog));
        let next = choices.get(after.map_or(0, |index| (index + 1) % choices.len()))?;
        self.asked = Some((next.id, view.me.dog));
        Some(next.id)
    }

    pub fn show(ui: &mut Ui, client: &ClientHandle, width: f32) {
        let choices = choices(client.view());
        let addressed = client.view().me.dog;
        // Indoors, passing dogs must not move the buttons that are under the list.
        let is_in_garden = client.view().me.place == 0;
        if !choices.iter().any(|choice| Some(choice.id) != addressed && (is_in_garden || choice.is_mine)) {
            return;
        }
        let shown = choices.iter().find(|choice| Some(choice.id) == addressed).map_or("Dogs", |choice| &choice.label);
        ComboBox::from_id_salt("dog").selected_text(shown).width(width).truncate().show_ui(ui, |ui| {
            for Choice { id, label, .. } in &choices {
                if ui.selectable_label(Some(*id) == addressed, label).clicked() {
                    address(client, *id);
                }
            }
        });
    }
}

/// Asks the server to direct this person's clicks, treats and words to the given dog, if that dog is in view.
fn address(client: &ClientHandle, dog: Id) {
    if let Some(dog) = client.view().dogs.get(&dog) {
        client.send(Command::Intent(Intent::Address { dog: dog.name.clone(), owner: Some(dog.owner.clone()) }));
    }
}

/// Lists the dogs that can be addressed, with the person's own first.
fn choices(view: &View) -> Vec<Choice> {
    let mut dogs: Vec<_> = view.dogs.iter().collect();
    dogs.sort_by_key(|(_, dog)| dog.owner != view.my_name);
    let choices = dogs.into_iter().filter_map(|(&id, dog)| {
        let is_mine = dog.owner == view.my_name;
        let is_near = dog.motion.footing.position().distance(view.me.position) < NEAR_METRES;
        let label = if is_mine { dog.name.clone() } else { format!("{}'s {}", dog.owner, dog.name) };
        (is_mine || is_near || view.me.dog == Some(id)).then_some(Choice { id, label, is_mine })
    });
    choices.collect()
}

#[cfg(test)]
mod tests {
    use courtyard_link::Dog;

    use super::*;

    #[test]
    fn the_round_goes_on_past_a_dog_that_refuses() {
        let mut view = View::default();
        view.my_name = "ann".into();
        for (id, (name, owner)) in (1..).zip([("Shy", "bo"), ("Rex", "ann"), ("Pal", "cy")]) {
            let mut dog = Dog::default();
            dog.name = name.into();
            dog.owner = owner.into();
            view.dogs.insert(id, dog);
        }
        let mut dogs = Dogs::default();
        let asked = [2, 2, 3, 2].map(|addressed| {
            view.me.dog = Some(addressed);
            dogs.next(&view).unwrap()
        });
        assert_eq!(asked, [1, 3, 2, 1]);
    }
}
