//! Reading of the dialogical framework: an institution's roles, goods, types, variables and messages.

use std::sync::Arc;

use super::node::{Content, Node};
use super::reader::{NameKind, Reader};
use super::{Declared, names};
use crate::Senses;
use crate::expression::{Template, Vocabulary};
use crate::limits::{DEFINITIONS, ITEMS};
use crate::movement::Movement;
use crate::report::Flaw;
use crate::rules::{Good, Message, Role, Variable};
use crate::value::{Named, Type};

const DEFAULT_PARTICLES: [&str; 6] = ["inform", "request", "offer", "commit", "accept", "declare"];

const MAX_FIELDS: usize = 12;
const MAX_TREAT_VALUE: usize = 5;

impl Reader {
    pub(super) fn roles(&mut self, node: Option<&Node>) -> Vec<Role> {
        let entries = self.definitions(node, "roles", NameKind::Label, DEFINITIONS);
        let known = names(entries);
        let mut parents = Vec::new();
        let mut roles = Vec::new();
        for (name, node) in entries {
            self.check_keys(node, &["extends", "staff", "incompatible"]);
            if ["all", "world"].contains(&name.as_str()) {
                self.report.error(
                    node.line,
                    Flaw::new("name", format!("{name} has a meaning of its own in arcs"), "rename the role"),
                );
            }
            parents.push(self.references(node.get("extends"), "role", &known).unwrap_or_default());
            roles.push(Role {
                name: name.clone(),
                line: node.line,
                lineage: vec![name.clone()],
                is_staff: self.boolean(node.get("staff"), false),
                incompatible: self.references(node.get("incompatible"), "role", &known).unwrap_or_default(),
            });
        }
        for role in &mut roles {
            let mut next = 0;
            while let Some(ancestor) = role.lineage.get(next) {
                for parent in known.iter().position(|it| it == ancestor).map_or(&[][..], |index| &parents[index]) {
                    if *parent == role.name {
                        let text = format!("the role {parent} extends itself");
                        self.report.error(
                            role.line,
                            Flaw::new("role-cycle", text, "remove one of the `extends` in the circle"),
                        );
                    } else if !role.lineage.contains(parent) {
                        role.lineage.push(parent.clone());
                    }
                }
                next += 1;
            }
        }
        roles
    }

    pub(super) fn goods(&mut self, node: Option<&Node>) -> Vec<Good> {
        let entries = self.definitions(node, "goods", NameKind::Label, DEFINITIONS);
        let good = |(name, node): &(String, Node)| {
            self.check_keys(node, &["treat"]);
            Good {
                name: name.clone(),
                treat: self.count(node.get("treat"), 1, MAX_TREAT_VALUE).map(|worth| worth as u32),
            }
        };
        entries.iter().map(good).collect()
    }

    /// Returns the built-in types and those that the rule file declares, by name. A TOML list declares a choice among
    /// its items, and a table declares a record.
    pub(super) fn types(&mut self, node: Option<&Node>, vocabulary: &Vocabulary) -> Vec<(String, Type)> {
        let built_in =
            [Type::Int, Type::Bool, Type::Text, Type::Person, vocabulary.good.clone(), vocabulary.role.clone()];
        let mut types: Vec<(String, Type)> = built_in.map(|kind| (kind.to_string(), kind)).into();
        let mut entries: Vec<_> = self.definitions(node, "types", NameKind::Word, DEFINITIONS).iter().collect();
        entries.sort_by_key(|(_, node)| matches!(node.content, Content::Table(_)));
        for (name, node) in entries {
            if types.iter().any(|(known, _)| known == name) || name == "password" || name == "me" {
                self.report
                    .error(node.line, Flaw::new("name", format!("the type {name} is built in"), "choose another name"));
            }
            let kind = match &node.content {
                Content::Table(_) => {
                    Type::Record(Arc::new(Named { name: name.clone(), parts: self.fields(Some(node), &types) }))
                }
                Content::List(items) if !items.is_empty() => {
                    let items = self.at_most(items, |item| item.line, "options", ITEMS);
                    let options: Vec<(&str, usize)> =
                        items.iter().map(|item| (self.text(Some(item)), item.line)).collect();
                    self.check_names(options.iter().copied(), NameKind::Label);
                    Type::choice(name, options.into_iter().map(|(option, _)| option.into()))
                }
                _ => {
                    self.report_malformed(
                        node,
                        "a list of options or a table of fields",
                        "[\"yes\", \"no\"] or { price = \"int\" }",
                    );
                    Type::Any
                }
            };
            types.push((name.clone(), kind));
        }
        types
    }

    fn type_named(&mut self, name: &str, line: usize, types: &[(String, Type)]) -> Type {
        let words: Vec<&str> = name.split_whitespace().collect();
        let (wrap, single): (fn(Box<Type>) -> Type, _) = match words[..] {
            ["list", "of", single] => (Type::List, single),
            ["map", "of", single] => (Type::Map, single),
            _ => (|single| *single, name),
        };
        let found = types.iter().find(|(known, _)| known == single).map(|(_, kind)| kind.clone());
        wrap(Box::new(found.unwrap_or_else(|| {
            self.report.error(line, Flaw::undefined("type", single, types.iter().map(|(name, _)| name.as_str())));
            Type::Any
        })))
    }

    pub(super) fn fields(&mut self, node: Option<&Node>, types: &[(String, Type)]) -> Vec<(String, Type)> {
        let entries = self.definitions(node, "fields", NameKind::Variable, MAX_FIELDS);
        let field = |(name, node): &(String, Node)| {
            let written = self.text(Some(node));
            let kind = self.type_named(written, node.line, types);
            if !kind.is_scalar() {
                let text = format!("the field {name} is of the type {kind}, but a field holds a single value");
                self.report.error(node.line, Flaw::new("type", text, "give each part a field of its own"));
            }
            (name.clone(), kind)
        };
        entries.iter().map(field).collect()
    }

    /// Reads a table of variables. Each is either a single starting value, or a table that gives its type.
    pub(super) fn variables(
        &mut self,
        node: Option<&Node>,
        types: &[(String, Type)],
        taken: &[(String, Type)],
    ) -> Vec<Variable> {
        let mut variables = Vec::new();
        for (name, node) in self.definitions(node, "variables", NameKind::Variable, DEFINITIONS) {
            self.check_not_shadowing(name, node.line, taken);
            let mut start = Some(node);
            if matches!(node.content, Content::Table(_)) {
                self.check_keys(node, &["type", "start", "keep", "about"]);
                start = node.get("start");
            }
            let kind = match (node.get("type"), start.map(|start| &start.content)) {
                (Some(kind), _) => {
                    let written = self.text(Some(kind));
                    self.type_named(written, kind.line, types)
                }
                (None, Some(Content::Int(_))) => Type::Int,
                (None, Some(Content::Bool(_))) => Type::Bool,
                (None, Some(Content::Text(_))) => Type::Text,
                (None, _) => {
                    self.report_malformed(
                        node,
                        "a whole number, true or false, text in quotes, or a table that gives its type",
                        "{ type = \"list of int\", start = [1, 2] }",
                    );
                    start = None;
                    Type::Any
                }
            };
            let start = start.map_or(Ok(kind.blank()), |start| start.value(&kind)).unwrap_or_else(|(line, cause)| {
                let fix = format!("give it a value of the type {kind}");
                self.report.error(line, Flaw::new("type", format!("{name} cannot start with this: {cause}"), fix));
                kind.blank()
            });
            let about = self.about(node);
            let is_kept = self.boolean(node.get("keep"), false);
            variables.push(Variable { name: name.clone(), about, kind, start, is_kept });
        }
        variables
    }

    /// Reports a new variable whose name is already taken in its scope.
    pub(super) fn check_not_shadowing(&mut self, name: &str, line: usize, taken: &[(String, Type)]) {
        if taken.iter().any(|(other, _)| other == name) {
            let fix = format!("choose another name, such as new_{name}; a guard can then compare the two");
            self.report.error(line, Flaw::new("name", format!("the name {name} is taken by another value here"), fix));
        }
    }

    pub(super) fn messages(&mut self, file: &Node, declared: &Declared, senses: &Senses) -> Vec<Message> {
        let particles: Vec<String> = match file.get("particles") {
            Some(node) => node.items().iter().map(|item| self.text(Some(item)).into()).collect(),
            None => DEFAULT_PARTICLES.map(String::from).into(),
        };
        let types = [&declared.types[..], &[("password".into(), Type::Password)]].concat();
        let mut messages = Vec::new();
        for (name, node) in self.definitions(file.get("messages"), "messages", NameKind::Word, DEFINITIONS) {
            self.check_keys(node, &["particle", "fields", "about", "text", "quick"]);
            if crate::name::find(name, Movement::names()).is_some() {
                self.report.error(
                    node.line,
                    Flaw::new("name", format!("the message {name} is built in"), "remove it, or rename it"),
                );
            }
            let fields = self.fields(node.get("fields"), &types);
            if fields.iter().filter(|(_, kind)| *kind == Type::Password).count() > 1 {
                self.report.error(
                    node.line,
                    Flaw::new("limit", format!("{name} has more than one password field"), "keep only one of them"),
                );
            }
            let bound = fields.iter().map(|(name, kind)| (name.clone(), kind.bound()));
            let scope = declared.scope.with(bound.chain([("sender".into(), Type::Person)]));
            let particle = self.required(node, "particle", "\"inform\"");
            messages.push(Message {
                name: name.clone(),
                line: node.line,
                particle: particle.map(|node| self.reference(node, "particle", &particles)).unwrap_or_default(),
                about: self.about(node),
                fields,
                text: self.template(node.get("text"), &scope),
                is_quick: self.boolean(node.get("quick"), false),
                is_report: false,
            });
        }
        // A file's own message hides a report of that name, so that a game can add reports without breaking any file.
        let is_hidden = |report: &str| crate::name::find(report, messages.iter().map(|it| it.name.as_str())).is_some();
        let reports = Vec::from_iter(senses.reports.iter().filter(|(name, _)| !is_hidden(name)));
        messages.extend(reports.into_iter().map(|(name, fields)| {
            Message {
                name: name.clone(),
                line: 1,
                particle: "inform".into(),
                about: String::new(),
                fields: [("person".into(), Type::Person)]
                    .into_iter()
                    .chain(fields.iter().map(|it| (it.clone(), Type::Text)))
                    .collect(),
                text: Template::default(),
                is_quick: false,
                is_report: true,
            }
        }));
        messages
    }
}
