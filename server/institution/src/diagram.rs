//! Mermaid diagrams of an institution's structure and of its scenes' protocols.

use crate::Rules;
use crate::rules::{Arc, Delay, Guard, Receiver, Scene, Transition, Trigger, Way};

/// Maximum number of characters of a guard's expression that a diagram shows. Longer labels would squeeze the drawing.
const GUARD_CHARS: usize = 80;

impl Rules {
    /// Returns the title and Mermaid source of each diagram of the institution: first how the scenes are connected, and
    /// then the state machine of each scene that has arcs.
    pub fn diagrams(&self) -> Vec<(String, String)> {
        let protocols = self.scenes.iter().filter(|scene| !scene.arcs.is_empty());
        let protocols = protocols.map(|scene| (format!("The protocol of {}", scene.name), state_diagram(scene)));
        [(format!("The structure of {}", self.name), self.flowchart())].into_iter().chain(protocols).collect()
    }

    fn flowchart(&self) -> String {
        let id = |name: &str| format!("s{}", self.scenes.iter().position(|it| it.name == name).unwrap_or_default());
        let mut lines = vec!["door([\"Front door\"])".to_owned()];
        lines.extend(
            self.scenes.iter().map(|scene| format!("{}[\"{}\"]", id(&scene.name), label(scene_caption(scene)))),
        );
        lines.push(edge("door", "<-->", vec![self.newcomer.clone()], &id(&self.entrance)));
        for (index, transition) in self.transitions.iter().enumerate() {
            let corridor = format!("t{index}");
            lines.push(format!("{corridor}{{{{\"{}\"}}}}", label(transition_caption(transition))));
            for way in &transition.from {
                lines.push(edge(&id(&way.scene), "-->", way_caption(way), &corridor));
            }
            let group = transition.gather.iter().map(|(role, count)| format!("{count} {role}"));
            let group = phrase("in groups of ", group, " and ");
            for way in &transition.to {
                let caption = group.iter().cloned().chain(way_caption(way)).collect();
                lines.push(edge(&corridor, "-->", caption, &id(&way.scene)));
            }
        }
        diagram("flowchart LR", &lines)
    }
}

fn state_diagram(scene: &Scene) -> String {
    let id = |name: &str| format!("q{}", scene.states.iter().position(|it| it.name == name).unwrap_or_default());
    let declared = scene.states.iter().map(|it| format!("state \"{}\" as {}", escaped(&it.name), id(&it.name)));
    let mut lines: Vec<String> = declared.collect();
    lines.push(format!("[*] --> {}", id(scene.start())));
    // Mermaid draws only one loop on a state, so arcs that join the same two states share an arrow.
    let mut arrows = std::collections::BTreeMap::<(String, String), Vec<String>>::new();
    let mut anywhere = Vec::new();
    for arc in &scene.arcs {
        if arc.to.is_none() && scene.states.len() > 1 && scene.states.iter().all(|it| arc.from.contains(&it.name)) {
            anywhere.extend(arc_caption(arc));
            continue;
        }
        for from in scene.states.iter().map(|it| &it.name).filter(|it| arc.from.contains(it)) {
            arrows.entry((id(from), id(arc.to.as_ref().unwrap_or(from)))).or_default().extend(arc_caption(arc));
        }
    }
    lines.extend(arrows.into_iter().map(|((from, to), caption)| format!("{from} --> {to} : {}", label(caption))));
    if !anywhere.is_empty() {
        lines.push("state \"(in any state)\" as anywhere".into());
        lines.push(format!("anywhere --> anywhere : {}", label(anywhere)));
    }
    diagram("stateDiagram-v2", &lines)
}

fn diagram(kind: &str, lines: &[String]) -> String {
    format!("{kind}\n    {}\n", lines.join("\n    "))
}

fn edge(from: &str, arrow: &str, caption: Vec<String>, to: &str) -> String {
    if caption.is_empty() {
        format!("{from} {arrow} {to}")
    } else {
        format!("{from} {arrow}|\"{}\"| {to}", label(caption))
    }
}

fn scene_caption(scene: &Scene) -> Vec<String> {
    let name = if scene.instances > 1 { format!("{} ×{}", scene.name, scene.instances) } else { scene.name.clone() };
    let seats = scene.seats.iter().map(|seat| format!("{} {}–{}", seat.role, seat.min, seat.max));
    [name].into_iter().chain(seats).collect()
}

fn transition_caption(transition: &Transition) -> Vec<String> {
    let mut caption = vec![transition.name.clone()];
    if transition.takes_every_exit {
        caption.push("every exit".into());
    }
    if !transition.allows_turning_back {
        caption.push("no turning back".into());
    }
    caption
}

fn way_caption(way: &Way) -> Vec<String> {
    let changes = way.becomes.iter().map(|(before, after)| format!("{before} becomes {after}"));
    phrase("", way.roles.iter().cloned(), ", ").into_iter().chain(changes).chain(condition(&way.guards)).collect()
}

fn arc_caption(arc: &Arc) -> Vec<String> {
    let trigger = match &arc.trigger {
        Trigger::Timeout(Delay::Milliseconds(delay)) => format!("after {} s", *delay as f64 / 1000.0),
        Trigger::Timeout(Delay::Seconds(delay)) => format!("after {} s", delay.source),
        Trigger::Message(utterance) => {
            let sender = phrase("", utterance.senders.iter().cloned(), " or ").unwrap_or("the world".into());
            let receiver = match &utterance.receiver {
                Receiver::All => "all",
                Receiver::Role(role) => role,
                Receiver::People(people) => &people.source,
            };
            let message = &utterance.pattern.message;
            let variables = utterance.pattern.variables.join(", ");
            format!("{message}({variables}) from {sender} to {receiver}")
        }
    };
    [trigger].into_iter().chain(condition(&arc.guards)).collect()
}

/// Returns guards as lines of a diagram's label: `if` and the first guard's expression, then `and` and each later one.
fn condition(guards: &[Guard]) -> impl Iterator<Item = String> {
    guards.iter().enumerate().map(|(index, guard)| {
        let source = &guard.test.source;
        let shown: String = source.chars().take(GUARD_CHARS).collect();
        format!("{} {shown}{}", if index == 0 { "if" } else { "and" }, if shown == *source { "" } else { "…" })
    })
}

/// Returns `opening` followed by the parts, joined with `separator`. Returns `None` if there are no parts.
fn phrase(opening: &str, parts: impl Iterator<Item = String>, separator: &str) -> Option<String> {
    let parts: Vec<String> = parts.collect();
    (!parts.is_empty()).then(|| format!("{opening}{}", parts.join(separator)))
}

fn label(lines: Vec<String>) -> String {
    lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("<br>")
}

/// Escapes, as a numeric entity, every character that Mermaid, Markdown or HTML might interpret.
fn escaped(text: &str) -> String {
    let characters: Vec<char> = text.replace(crate::name::is_invisible, " ").chars().collect();
    let is_letter = |at: usize| characters.get(at).is_some_and(|c| c.is_alphanumeric());
    let mut plain = String::new();
    for (at, &c) in characters.iter().enumerate() {
        let is_safe = match c {
            '_' => is_letter(at.wrapping_sub(1)) && is_letter(at + 1),
            // Mermaid treats any line that contains `direction LR` as a directive, even inside quotes.
            _ if c.is_whitespace() => {
                c == ' ' && !plain.as_bytes().last_chunk::<9>().is_some_and(|it| it.eq_ignore_ascii_case(b"direction"))
            }
            _ => !c.is_ascii_punctuation() || "(),.=!?+/".contains(c),
        };
        if is_safe {
            plain.push(c);
        } else {
            plain.push_str(&format!("#{};", u32::from(c)));
        }
    }
    plain
}
