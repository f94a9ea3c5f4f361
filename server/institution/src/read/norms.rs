//! Reading of norms, which say what messages create and discharge obligations.

use super::Declared;
use super::effects::EffectContext;
use super::node::Node;
use super::reader::Reader;
use crate::Rules;
use crate::expression::Scope;
use crate::report::Flaw;
use crate::rules::Norm;
use crate::value::Type;

const KEYS: [&str; 11] = [
    "text",
    "created_by",
    "if",
    "debtor",
    "discharged_by",
    "on_discharge",
    "bars",
    "lapses",
    "deadline",
    "sanction",
    "sanction_text",
];

impl Reader {
    pub(super) fn norm(&mut self, name: &str, node: &Node, rules: &Rules, declared: &Declared) -> Norm {
        self.check_keys(node, &KEYS);
        let mut pattern = |key: &str| {
            let written = self.required(node, key, "\"Message(variable)\"");
            written.map(|written| self.pattern(written, rules, &declared.scope.variables)).unwrap_or_default()
        };
        let (created_by, terms) = pattern("created_by");
        let (discharged_by, given) = pattern("discharged_by");
        let open = declared.scope.with(terms.clone()).with([declared.me(), ("debtor".into(), Type::Person)]);
        for (term, kind) in &given {
            if let Some(before) = open.type_of(term).filter(|before| !before.agrees_with(kind)) {
                let text = format!("{term} is of the type {before} in created_by, and {kind} in discharged_by");
                let line = node.line_of("discharged_by");
                self.report.error(line, Flaw::new("type", text, "use the name for fields of one type"));
            }
        }
        if node.get("deadline").or(node.get("sanction")).is_some() {
            self.required(node, "deadline", "30");
            self.required(node, "sanction", "[\"fine(debtor, 10)\"]");
            self.required(node, "sanction_text", "\"You are fined 10\"");
        }

        let creating =
            Scope { in_scene: true, ..declared.scope.with(terms.clone()).with([("sender".into(), Type::Person)]) };
        let debtors = node.get("debtor").map_or("sender", |node| self.text(Some(node)));
        let context = |scope: Scope| EffectContext {
            scope: scope.drawing(),
            variables: &[],
            visitor: &rules.visitor,
            in_loop: false,
        };
        let places = rules.scenes.iter().map(|it| &it.name).chain(rules.transitions.iter().map(|it| &it.name));
        let barrable: Vec<String> = rules.messages.iter().map(|it| &it.name).chain(places).cloned().collect();
        Norm {
            name: name.into(),
            line: node.line,
            text: match node.get("text") {
                Some(text) => self.template(Some(text), &open),
                None => self.template_in(name, node.line, &open),
            },
            test: node.get("if").map(|test| self.expression(test, &creating, &Type::Bool)),
            debtors: self.people(debtors, node.line_of("debtor"), &creating),
            deadline: node.get("deadline").map(|deadline| self.delay(deadline, &creating)),
            bars: self.references(node.get("bars"), "message, scene or transition", &barrable).unwrap_or_default(),
            lapses: self.boolean(node.get("lapses"), false),
            on_discharge: self.effects(node.get("on_discharge"), &context(open.with(given))),
            sanction: self.effects(node.get("sanction"), &context(open.clone())),
            sanction_text: self.template(node.get("sanction_text"), &open),
            discharge_line: node.line_of("discharged_by"),
            bars_line: node.line_of("bars"),
            created_by,
            terms,
            discharged_by,
        }
    }
}
