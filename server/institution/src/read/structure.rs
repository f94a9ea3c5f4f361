//! Reading of the performative structure: the transitions that join scenes.

use super::Declared;
use super::node::{Content, Node};
use super::reader::{NameKind, Reader};
use crate::limits::{SEATS, TRANSITIONS};
use crate::report::Flaw;
use crate::rules::{Transition, Way};
use crate::{Rules, name};

const MAX_WAYS: usize = 128;

impl Reader {
    pub(super) fn transitions(&mut self, node: Option<&Node>, rules: &Rules, declared: &Declared) -> Vec<Transition> {
        let entries = self.definitions(node, "transitions", NameKind::Label, TRANSITIONS);
        let places = rules.scenes.iter().map(|it| (it.name.as_str(), it.line));
        let mut taken = Vec::new();
        for (place, line) in places.chain(entries.iter().map(|(name, node)| (name.as_str(), node.line))) {
            if name::key(place) == "garden" {
                self.report.error(line, Flaw::new("name", "the garden is the place outside the building", "rename it"));
            } else if name::find(place, taken.iter().copied()).is_some() {
                self.report.error(line, Flaw::new("name", format!("another place is called {place}"), "rename it"));
            }
            taken.push(place);
        }
        entries.iter().map(|(name, node)| self.transition(name, node, rules, declared)).collect()
    }

    fn transition(&mut self, name: &str, node: &Node, rules: &Rules, declared: &Declared) -> Transition {
        self.check_keys(node, &["about", "from", "to", "between", "gather", "exits", "back"]);
        let mut ways = |key: &str| {
            let own = if node.get("between").is_some() { node.get(key) } else { self.required(node, key, "\"SCENE\"") };
            let items: Vec<&Node> = own.into_iter().chain(node.get("between")).flat_map(Node::items).collect();
            let items = self.at_most(&items, |it| it.line, "ways into or out of a transition", MAX_WAYS);
            let ways: Vec<Way> = items.iter().map(|item| self.way(item, key == "to", rules, declared)).collect();
            if let Some(empty) = own.or(node.get("between"))
                && ways.is_empty()
            {
                self.report_malformed(empty, "at least one scene", "[\"Hall\"]");
            }
            ways
        };
        let from = ways("from");
        let to = ways("to");
        for way in
            node.get("between").map_or(&[][..], Node::items).iter().filter(|it| !matches!(it.content, Content::Text(_)))
        {
            self.report_malformed(way, "a scene's name", "\"Hall\", and put a door with rules under from or to");
        }
        let gather = self.table(node.get("gather")).iter().map(|(role, count)| {
            (
                self.check_reference(role, count.line, "role", &declared.roles),
                self.count(Some(count), 1, SEATS).unwrap_or(1),
            )
        });
        let gather = gather.collect();
        let exits = node.get("exits").map(|node| self.reference(node, "kind of exits", &["one".into(), "all".into()]));
        Transition {
            name: name.into(),
            line: node.line,
            about: self.about(node),
            from,
            to,
            gather,
            gather_line: node.line_of("gather"),
            takes_every_exit: exits.is_some_and(|exits| exits == "all"),
            allows_turning_back: self.boolean(node.get("back"), true),
        }
    }

    /// Reads one way into or out of a transition, written as a scene's name or as a table. The guard on a way out of a
    /// scene can read that scene's variables.
    fn way(&mut self, node: &Node, leads_in: bool, rules: &Rules, declared: &Declared) -> Way {
        let mut scene = Some(node);
        if matches!(node.content, Content::Table(_)) {
            let keys: &[&str] =
                if leads_in { &["scene", "roles", "guard", "become"] } else { &["scene", "roles", "guard"] };
            self.check_keys(node, keys);
            scene = self.required(node, "scene", "\"SCENE\"");
        }
        let scene = scene.map(|node| self.reference(node, "scene", &declared.scenes)).unwrap_or_default();
        let scope = match rules.scene(&scene) {
            Some(scene) if !leads_in => declared.in_scene(&scene.variables),
            _ => declared.scope.clone(),
        };
        let becomes = self.table(node.get("become")).iter().map(|(before, after)| {
            (
                self.check_reference(before, after.line, "role", &declared.roles),
                self.reference(after, "role", &declared.roles),
            )
        });
        Way {
            becomes: becomes.collect(),
            line: node.line,
            roles: self.nonempty_references(node.get("roles"), "role", &declared.roles).unwrap_or_default(),
            guards: self.guards(node.get("guard"), &scope.with([declared.me()])),
            scene,
        }
    }
}
