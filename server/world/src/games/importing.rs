//! Files of pedestrians, which are read a little in each tick so that none holds the world up.

use std::collections::VecDeque;

use courtyard_arena::{Game, Take, Tracks};
use courtyard_protocol::Id;

use crate::World;

const BYTES_A_TICK: usize = 128 * 1024;
const MOST_WAITING: usize = 8;

struct Import {
    person: Id,
    text: String,
    bytes_read: usize,
    tracks: Tracks,
}

#[derive(Default)]
pub(super) struct Imports(VecDeque<Import>);

impl Import {
    /// Returns the take once the last line is read.
    fn read_on(&mut self) -> Result<Option<Take>, String> {
        let enough = self.bytes_read + BYTES_A_TICK;
        for line in self.text[self.bytes_read..].split_inclusive('\n') {
            if self.bytes_read >= enough {
                return Ok(None);
            }
            self.tracks.read_line(line)?;
            self.bytes_read += line.len();
        }
        Take::of_pedestrians(&std::mem::take(&mut self.tracks).finish()).map(Some)
    }
}

impl World {
    pub(super) fn begin_import(&mut self, id: Id) -> Result<(), String> {
        let (Some(person), waiting) = (self.people.get_mut(&id), &mut self.games.imports.0) else { return Ok(()) };
        let file = person.take_upload("file of pedestrians", self.state.tick)?;
        person.takes.check_room(Game::Crowd, 0)?;
        if waiting.len() >= MOST_WAITING || waiting.iter().any(|import| import.person == id) {
            return Err("another file is still being read; try again in a few seconds".into());
        }
        let text = crate::text::decode(&file).ok_or("that file is not Unicode text; save it as UTF-8")?;
        waiting.push_back(Import { person: id, text, bytes_read: 0, tracks: Tracks::default() });
        Ok(())
    }

    pub(super) fn go_on_importing(&mut self) {
        let Some(import) = self.games.imports.0.front_mut() else { return };
        let (id, Some(outcome)) = (import.person, import.read_on().transpose()) else { return };
        self.games.imports.0.pop_front();
        match (outcome, self.people.get_mut(&id)) {
            (Ok(take), _) => self.keep_take(id, take),
            (Err(cause), Some(person)) => person.refuse("take", format!("that file cannot be imported: {cause}")),
            (Err(_), None) => {}
        }
    }
}
