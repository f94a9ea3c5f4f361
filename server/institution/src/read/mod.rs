//! The reader, which turns the text of a rule file into [`Rules`] and reports every undefined name, type error and
//! unbound variable.

mod effects;
mod errands;
mod framework;
mod lexer;
mod node;
mod norms;
mod reader;
mod scenes;
mod structure;

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

use crate::expression::{Scope, Vocabulary};
use crate::report::Flaw;
use crate::rules::Variable;
use crate::value::{Named, Type};
use crate::{Report, Rules, Senses, limits};

pub(crate) use lexer::with_keys_quoted;
pub(crate) use node::Node;
use reader::{NameKind, Reader};

const KEYS: [&str; 16] = [
    "name",
    "about",
    "entrance",
    "newcomer",
    "grace",
    "particles",
    "roles",
    "goods",
    "types",
    "settings",
    "visitor",
    "messages",
    "scenes",
    "transitions",
    "norms",
    "errands",
];
const DEFAULT_GRACE_MS: u64 = 60_000;

/// The names and types that earlier parts of a file have declared, for later parts to refer to.
struct Declared {
    roles: Vec<String>,
    scenes: Vec<String>,
    types: Vec<(String, Type)>,
    /// The scope that every expression in the rule file starts from. Its only variables are the institution's settings.
    scope: Scope,
    me: Type,
}

impl Declared {
    fn me(&self) -> (String, Type) {
        ("me".into(), self.me.clone())
    }

    fn in_scene(&self, variables: &[Variable]) -> Scope {
        Scope { in_scene: true, ..self.scope.with(typed(variables)) }
    }
}

fn typed(variables: &[Variable]) -> impl Iterator<Item = (String, Type)> {
    variables.iter().map(|it| (it.name.clone(), it.kind.clone()))
}

fn names(entries: &[(String, Node)]) -> Vec<String> {
    entries.iter().map(|(name, _)| name.clone()).collect()
}

impl Rules {
    /// Reads and checks a rule file. It may have a byte order mark, and any kind of line ending.
    ///
    /// # Errors
    ///
    /// If the checker finds any error. The report gives each with its line and a fix.
    pub fn read(text: &str, senses: &Senses) -> Result<Self, Report> {
        let mut reader = Reader::default();
        if text.len() > limits::FILE_BYTES {
            reader.report.error(1, Flaw::limit("bytes in the file", limits::FILE_BYTES));
            return Err(reader.report);
        }
        // The books store this text and compare it at the next start, so its line endings must be normalised.
        // The TOML parser would also refuse a lone carriage return. It skips a byte order mark itself.
        let source: String = text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect();
        let mut rules = match Node::document(&with_keys_quoted(&source)) {
            Ok(file) => reader.rules(&file, senses),
            Err((line, flaw)) => {
                reader.report.error(line, flaw);
                Self::blank()
            }
        };
        // Skip the static analysis after an error, since whatever follows from a misspelt name would only be noise.
        if !reader.report.has_errors() {
            crate::check::check(&rules, &mut reader.report);
        }
        rules.warnings = reader.report.quoting(&source);
        if rules.warnings.has_errors() {
            Err(rules.warnings)
        } else {
            Ok(Self { source, facts: reader.facts, ..rules })
        }
    }
}

impl Reader {
    fn rules(&mut self, file: &Node, senses: &Senses) -> Rules {
        self.check_keys(file, &KEYS);
        let mut rules = Rules { about: self.about(file), ..Rules::blank() };
        if let Some(node) = self.required(file, "name", "\"Market\"") {
            rules.name = self.text(Some(node)).into();
            self.check_names([(rules.name.as_str(), node.line)], NameKind::Label);
        }
        rules.grace = file.get("grace").map_or(DEFAULT_GRACE_MS, |node| self.milliseconds(node));
        self.required(file, "roles", "{ guest = {} }");
        self.required(file, "scenes", "{ Hall = { roles = { guest = {} } } }");
        rules.roles = self.roles(file.get("roles"));
        rules.goods = self.goods(file.get("goods"));

        let scenes = self.definitions(file.get("scenes"), "scenes", NameKind::Label, limits::SCENES);
        let norms = self.definitions(file.get("norms"), "norms", NameKind::Label, limits::DEFINITIONS);
        let mut declared = self.declare(file, &mut rules, senses, names(scenes), names(norms));
        declared.scope.variables = typed(&rules.settings).collect();
        rules.messages = self.messages(file, &declared, senses);
        rules.scenes = scenes.iter().map(|(name, node)| self.scene(name, node, &rules, &declared)).collect();
        rules.transitions = self.transitions(file.get("transitions"), &rules, &declared);
        rules.norms = norms.iter().map(|(name, node)| self.norm(name, node, &rules, &declared)).collect();
        rules.errands = self.errands(file.get("errands"), &rules, &declared);

        let mut first_of = |key: &str, kind: &str, known: &[String]| match file.get(key) {
            Some(node) => self.reference(node, kind, known),
            None => known.first().cloned().unwrap_or_else(|| {
                // Only an empty table is reported here. A missing one has been reported already.
                if let Some(empty) = file.get(&format!("{kind}s")) {
                    let flaw = Flaw::new("missing-key", format!("there is no {kind}"), format!("add a {kind}"));
                    self.report.error(empty.line, flaw);
                }
                String::new()
            }),
        };
        rules.entrance = first_of("entrance", "scene", &declared.scenes);
        rules.newcomer = first_of("newcomer", "role", &declared.roles);
        let first_role_line = rules.roles.first().map_or(1, |role| role.line);
        rules.newcomer_line = file.get("newcomer").map_or(first_role_line, |node| node.line);
        rules
    }

    /// Reads the types, the settings and the per-visit variables, and collects the names that later parts can use.
    fn declare(
        &mut self,
        file: &Node,
        rules: &mut Rules,
        senses: &Senses,
        scenes: Vec<String>,
        norms: Vec<String>,
    ) -> Declared {
        let roles: Vec<String> = rules.roles.iter().map(|role| role.name.clone()).collect();
        let vocabulary = Vocabulary {
            role: Type::choice("role", roles.clone()),
            norm: Type::choice("norm", norms),
            good: Type::choice("good", rules.goods.iter().map(|good| good.name.clone())),
            fact: Type::choice("fact", senses.facts.clone()),
        };
        let types = self.types(file.get("types"), &vocabulary);
        rules.settings = self.variables(file.get("settings"), &types, &[]);

        let facts = senses.facts.iter().map(|fact| (fact.clone(), Type::Text));
        let mut parts = vec![("name".to_owned(), Type::Person), ("role".into(), vocabulary.role.clone())];
        parts.extend(facts);
        rules.visitor = self.variables(file.get("visitor"), &types, &parts);
        parts.extend(typed(&rules.visitor));
        let me = Type::Record(Arc::new(Named { name: "me".into(), parts }));
        Declared {
            roles,
            scenes,
            types,
            me,
            scope: Scope { variables: Vec::new(), vocabulary, in_scene: false, may_draw: false },
        }
    }
}
