//! Reading of errands: what an agent says and listens for, to carry out an order such as `Buy(cod, 40)`.

use super::Declared;
use super::node::Node;
use super::reader::{NameKind, Reader};
use crate::errand::{Errand, ErrandLine, ErrandOutcome, TERMS, TRIED};
use crate::expression::Scope;
use crate::limits::DEFINITIONS;
use crate::movement::Movement;
use crate::report::Flaw;
use crate::rules::{Delay, Scene};
use crate::value::Type;
use crate::{Rules, name};

const KEYS: [&str; 7] = ["about", "fields", "scene", "expiry", "says", "hears", "settles"];
const DEFAULT_EXPIRY_MS: u64 = 30 * 60_000;
/// Default time, in milliseconds, that an agent on an errand waits after the scene enters a state before it speaks. It
/// is about as long as a person takes to answer.
const DEFAULT_DELAY_MS: u64 = 500;

impl Reader {
    pub(super) fn errands(&mut self, node: Option<&Node>, rules: &Rules, declared: &Declared) -> Vec<Errand> {
        let entries = self.definitions(node, "errands", NameKind::Word, DEFINITIONS);
        entries.iter().filter_map(|(name, node)| self.errand(name, node, rules, declared)).collect()
    }

    fn errand(&mut self, name: &str, node: &Node, rules: &Rules, declared: &Declared) -> Option<Errand> {
        self.check_keys(node, &KEYS);
        if name::find(name, Movement::names().chain(rules.messages.iter().map(|it| it.name.as_str()))).is_some() {
            let text = format!("{name} is the name of a message, which can be ordered too");
            self.report.error(node.line, Flaw::new("name", text, "give the errand another name"));
        }
        let scene = self.required(node, "scene", "\"SCENE\"")?;
        let scene = rules.scene(&self.reference(scene, "scene", &declared.scenes))?;
        let scope = declared.in_scene(&scene.variables).with([declared.me()]);
        self.check_not_shadowing(TRIED, node.line, &scope.variables);
        let scope = scope.with([(TRIED.into(), Type::Bool)]);
        let fields = self.fields(node.get("fields"), &declared.types);
        let taken = scope.with(TERMS.map(|term| (term.into(), Type::Int)));
        for (field, _) in &fields {
            self.check_not_shadowing(field, node.line_of("fields"), &taken.variables);
        }
        let scope = scope.with(fields.clone());

        let mut items = |key: &str, example: &str| {
            let written = self.required(node, key, example);
            if let Some(empty) = written.filter(|it| it.items().is_empty()) {
                self.report_malformed(empty, "at least one entry", example);
            }
            self.at_most(written.map_or(&[][..], Node::items), |it| it.line, "entries in an errand", DEFINITIONS)
        };
        let says = items("says", "[{ say = \"Bid(price)\" }]");
        let hears =
            items("hears", "[{ on = \"Sold(winner)\", if = \"winner == me.name\", wins = true, text = \"Won\" }]");
        let outcomes = Vec::from_iter(hears.iter().filter_map(|node| self.outcome(node, rules, scene, &scope)));
        if outcomes.len() == hears.len() && !hears.is_empty() && !outcomes.iter().any(|it| it.wins) {
            let text = format!("nothing that {name} hears is a win, so it could never be done");
            self.report.error(node.line_of("hears"), Flaw::new("missing-key", text, "add wins = true to an entry"));
        }
        let norms = Vec::from_iter(rules.norms.iter().map(|norm| norm.name.clone()));
        Some(Errand {
            name: name.into(),
            about: self.about(node),
            scene: scene.name.clone(),
            expiry: node.get("expiry").map_or(DEFAULT_EXPIRY_MS, |node| self.milliseconds(node)),
            lines: says.iter().filter_map(|node| self.line(node, rules, scene, &scope)).collect(),
            settles: self.references(node.get("settles"), "norm", &norms).unwrap_or_default(),
            fields,
            outcomes,
        })
    }

    fn line(&mut self, node: &Node, rules: &Rules, scene: &Scene, scope: &Scope) -> Option<ErrandLine> {
        self.check_keys(node, &["in", "after", "if", "say", "cost"]);
        let say = self.required(node, "say", "\"Bid(price)\"")?;
        let (message, arguments) = self.message_call(say, rules)?;
        self.check_scene_accepts(scene, &message.name, say.line);
        if message.is_report || message.has_password() {
            let text = format!("an errand cannot say {}", message.name);
            self.report.error(say.line, Flaw::new("type", text, "use a message that a person sends, with no password"));
        }
        let states = Vec::from_iter(scene.states.iter().map(|state| state.name.clone()));
        let arguments = arguments.iter().zip(&message.fields);
        Some(ErrandLine {
            arguments: arguments
                .map(|(source, (_, kind))| self.compile(source, say.line, scope, &kind.bound()))
                .collect(),
            states: self.nonempty_references(node.get("in"), "state", &states).unwrap_or(states),
            after: node.get("after").map_or(Delay::Milliseconds(DEFAULT_DELAY_MS), |after| self.delay(after, scope)),
            test: node.get("if").map(|test| self.expression(test, scope, &Type::Bool)),
            cost: node.get("cost").map(|cost| self.expression(cost, scope, &Type::Int)),
            message: message.name.clone(),
        })
    }

    fn outcome(&mut self, node: &Node, rules: &Rules, scene: &Scene, scope: &Scope) -> Option<ErrandOutcome> {
        self.check_keys(node, &["on", "if", "text", "wins", "cost"]);
        let on = self.required(node, "on", "\"Sold(winner)\"")?;
        let (pattern, bound) = self.pattern(on, rules, &scope.variables);
        if !pattern.message.is_empty() {
            self.check_scene_accepts(scene, &pattern.message, on.line);
        }
        let scope = scope.with(bound);
        let text = self.required(node, "text", "\"What the report says\"");
        Some(ErrandOutcome {
            pattern,
            test: node.get("if").map(|test| self.expression(test, &scope, &Type::Bool)),
            text: self.template(text, &scope),
            wins: self.boolean(node.get("wins"), false),
            cost: node.get("cost").map(|cost| self.expression(cost, &scope, &Type::Int)),
        })
    }

    /// Reports an error if `scene` has no arc that accepts `message`, which an errand says or listens for there.
    fn check_scene_accepts(&mut self, scene: &Scene, message: &str, line: usize) {
        let utterances = scene.arcs.iter().filter_map(|arc| arc.utterance());
        let known = Vec::from_iter(utterances.map(|it| it.pattern.message.clone()));
        self.check_reference(message, line, &format!("message of {}", scene.name), &known);
    }
}
