//! Helpers that read the small parts of a rule file. A faulty part is reported and replaced by a placeholder, so that
//! one pass finds every fault.

use std::collections::BTreeSet;

use super::node::{Content, Node};
use crate::expression::{Expression, RESERVED, Scope, Template};
use crate::report::Flaw;
use crate::rules::{Delay, Guard};
use crate::value::Type;
use crate::{Report, limits, name};

/// The state of reading one rule file: the findings so far, and counts that are checked against limits.
#[derive(Default)]
pub(super) struct Reader {
    pub report: Report,
    pub facts: BTreeSet<String>,
    expressions: usize,
    /// Number of misspelt names and invalid expressions found in the rule file so far.
    faults: usize,
}

/// Maximum number of misspelt names and invalid expressions to diagnose in one rule file. Finding the nearest name to
/// suggest is slow, and a report has no room for more anyway.
const MAX_FAULTS: usize = 100;
/// Top-level keys that are easily misplaced, because TOML puts a key under whichever heading comes before it.
const TOP_KEYS: [&str; 4] = ["entrance", "newcomer", "grace", "particles"];

/// What a name is used for, which decides the characters that it may contain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NameKind {
    /// A name that is displayed, and written in quotes in expressions, such as a scene's. It may contain spaces.
    Label,
    /// A one-word name, such as that of a message, which is typed before a bracket.
    Word,
    /// A one-word name that appears bare in expressions, and so may not be a reserved word.
    Variable,
}

impl Reader {
    pub fn report_malformed(&mut self, node: &Node, what: &str, example: &str) {
        self.report.error(
            node.line,
            Flaw::new("form", format!("this must be {what}"), format!("write, for example, {example}")),
        );
    }

    /// Reports a node that is not a table, and each of its keys that is not among `known`.
    pub fn check_keys(&mut self, node: &Node, known: &[&str]) {
        for (key, node) in self.table(Some(node)) {
            if !known.contains(&key.as_str()) && self.has_room_for_fault() {
                let mut fix = Flaw::undefined("key", key, known.iter().copied()).fix;
                if TOP_KEYS.contains(&key.as_str()) {
                    fix = "move it to the top of the file, above the first [heading]".into();
                }
                let key: String = key.chars().take(2 * limits::NAME_CHARS).collect();
                self.report.error(node.line, Flaw::new("unknown-key", format!("{key:?} means nothing here"), fix));
            }
        }
    }

    fn has_room_for_fault(&mut self) -> bool {
        self.faults += 1;
        self.faults <= MAX_FAULTS
    }

    pub fn table<'n>(&mut self, node: Option<&'n Node>) -> &'n [(String, Node)] {
        match node {
            Some(Node { content: Content::Table(entries), .. }) => return entries,
            Some(node) => {
                self.report_malformed(node, "a table of keys and values", "{ key = \"value\" }, or {} for an empty one")
            }
            None => {}
        }
        &[]
    }

    /// Returns the entries of a TOML table whose keys name things of one kind, such as roles. Reports unusable names,
    /// and reports and drops any entries beyond `limit`.
    pub fn definitions<'n>(
        &mut self,
        node: Option<&'n Node>,
        kinds: &str,
        name_kind: NameKind,
        limit: usize,
    ) -> &'n [(String, Node)] {
        let entries = self.table(node);
        let entries = self.at_most(entries, |(_, node)| node.line, kinds, limit);
        self.check_names(entries.iter().map(|(name, node)| (name.as_str(), node.line)), name_kind);
        entries
    }

    pub fn at_most<'n, T>(&mut self, items: &'n [T], line: impl Fn(&T) -> usize, kinds: &str, limit: usize) -> &'n [T] {
        if let Some(excess) = items.get(limit) {
            self.report.error(line(excess), Flaw::limit(kinds, limit));
        }
        &items[..items.len().min(limit)]
    }

    /// Checks that each name is usable, and that no two could be confused when typed.
    pub fn check_names<'n>(&mut self, names: impl IntoIterator<Item = (&'n str, usize)>, name_kind: NameKind) {
        let mut keys = BTreeSet::new();
        for (name, line) in names {
            let is_label_char = |c| name::is_word_char(c) || matches!(c, ' ' | '-' | '\'' | '’' | '・');
            let (fault, fix) = if name.trim() != name || !(1..=limits::NAME_CHARS).contains(&name.chars().count()) {
                (
                    "is empty, too long or has spaces round it",
                    format!("use from 1 to {} characters", limits::NAME_CHARS),
                )
            } else if name_kind == NameKind::Label && !name.chars().all(is_label_char) {
                ("holds punctuation", "use letters, digits, spaces, - and _".into())
            } else if name_kind != NameKind::Label && !name::is_identifier(name) {
                ("is not one word", "use letters, digits and _, and start with a letter".into())
            } else if name_kind == NameKind::Variable && RESERVED.contains(&name) {
                ("has a meaning of its own in expressions", "choose another name".into())
            } else if !keys.insert(name::key(name)) {
                ("is used twice, apart from case and spacing", "rename one of them".into())
            } else {
                continue;
            };
            let shown: String = name.chars().take(2 * limits::NAME_CHARS).collect();
            self.report.error(line, Flaw::new("name", format!("the name {shown:?} {fault}"), fix));
        }
    }

    pub fn required<'n>(&mut self, table: &'n Node, key: &str, example: &str) -> Option<&'n Node> {
        let node = table.get(key);
        if node.is_none() && matches!(table.content, Content::Table(_)) {
            self.report.error(
                table.line,
                Flaw::new("missing-key", format!("{key} is missing"), format!("add {key} = {example}")),
            );
        }
        node
    }

    pub fn text<'n>(&mut self, node: Option<&'n Node>) -> &'n str {
        match node {
            Some(Node { content: Content::Text(text), .. }) => return text.trim(),
            Some(node) => self.report_malformed(node, "text", "\"this\""),
            None => {}
        }
        ""
    }

    /// Reads a table's `about` key, a short description, and tidies its whitespace.
    pub fn about(&mut self, table: &Node) -> String {
        let words = self.text(table.get("about")).replace(name::is_invisible, " ");
        let about = words.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some(node) = table.get("about")
            && about.chars().count() > limits::TEXT_CHARS
        {
            self.report.error(node.line, Flaw::limit("characters in a text", limits::TEXT_CHARS));
        }
        about
    }

    pub fn boolean(&mut self, node: Option<&Node>, otherwise: bool) -> bool {
        match node {
            Some(Node { content: Content::Bool(truth), .. }) => return *truth,
            Some(node) => self.report_malformed(node, "true or false", "true, with no quotes"),
            None => {}
        }
        otherwise
    }

    pub fn count(&mut self, node: Option<&Node>, least: usize, most: usize) -> Option<usize> {
        let node = node?;
        let count = if let Content::Int(number) = node.content { usize::try_from(number).ok() } else { None };
        let count = count.filter(|count| (least..=most).contains(count));
        if count.is_none() {
            self.report_malformed(node, &format!("a whole number from {least} to {most}"), &least.max(1).to_string());
        }
        count
    }

    /// Reports a name that is not among `known`, and returns the name either way.
    pub fn check_reference(&mut self, name: &str, line: usize, kind: &str, known: &[String]) -> String {
        if !known.iter().any(|it| it == name) && self.has_room_for_fault() {
            self.report.error(line, Flaw::undefined(kind, name, known.iter().map(String::as_str)));
        }
        name.into()
    }

    pub fn reference(&mut self, node: &Node, kind: &str, known: &[String]) -> String {
        let name = self.text(Some(node));
        if matches!(node.content, Content::Text(_)) {
            self.check_reference(name, node.line, kind, known)
        } else {
            String::new()
        }
    }

    /// Reads one name or a list of names, each of which must be among `known`.
    pub fn references(&mut self, node: Option<&Node>, kind: &str, known: &[String]) -> Option<Vec<String>> {
        let items = self.at_most(node?.items(), |it| it.line, "names in a list", limits::ARCS_PER_SCENE);
        Some(items.iter().map(|item| self.reference(item, kind, known)).collect())
    }

    /// Reads one name or a list of names, each of which must be among `known`, and reports an error if the list is
    /// empty.
    pub fn nonempty_references(&mut self, node: Option<&Node>, kind: &str, known: &[String]) -> Option<Vec<String>> {
        if let Some(empty) = node.filter(|node| node.items().is_empty()) {
            let example = known.first().map_or("NAME", String::as_str);
            self.report_malformed(empty, &format!("at least one {kind}"), &format!("[\"{example}\"]"));
        }
        self.references(node, kind, known)
    }

    pub fn compile(&mut self, source: &str, line: usize, scope: &Scope, wanted: &Type) -> Expression {
        self.expressions += 1;
        if self.expressions > limits::EXPRESSIONS || self.faults > MAX_FAULTS {
            if self.expressions == limits::EXPRESSIONS + 1 {
                self.report.error(line, Flaw::limit("expressions in the file", limits::EXPRESSIONS));
            }
            return Expression::faulty(line);
        }
        let expression = Expression::compile(source, line, scope, wanted).unwrap_or_else(|flaw| {
            self.faults += 1;
            self.report.error(line, flaw);
            Expression::faulty(line)
        });
        self.facts.extend(expression.facts.iter().cloned());
        expression
    }

    pub fn expression(&mut self, node: &Node, scope: &Scope, wanted: &Type) -> Expression {
        match &node.content {
            Content::Text(source) => self.compile(source, node.line, scope, wanted),
            Content::Int(number) => self.compile(&number.to_string(), node.line, scope, wanted),
            Content::Bool(truth) => self.compile(&truth.to_string(), node.line, scope, wanted),
            _ => {
                self.report_malformed(node, "an expression in quotes", "\"price > 0\"");
                Expression::faulty(node.line)
            }
        }
    }

    /// Compiles an expression that must give a person or a list of people.
    pub fn people(&mut self, source: &str, line: usize, scope: &Scope) -> Expression {
        let people = self.compile(source, line, scope, &Type::Any);
        if ![Type::Person, Type::Person.list_of()].iter().any(|kind| kind.agrees_with(&people.kind)) {
            let text = format!("`{source}` is of the type {}, where people are needed", people.kind);
            self.report.error(line, Flaw::new("type", text, "name a person, or a list such as members('buyer')"));
        }
        people
    }

    pub fn template_in(&mut self, source: &str, line: usize, scope: &Scope) -> Template {
        Template::read(source, |source| self.compile(source, line, scope, &Type::Any)).unwrap_or_else(|flaw| {
            self.report.error(line, flaw);
            Template::default()
        })
    }

    pub fn template(&mut self, node: Option<&Node>, scope: &Scope) -> Template {
        let source = self.text(node);
        self.template_in(source, node.map_or(0, |node| node.line), scope)
    }

    /// Reads a rule's guards. Each is an expression, or a table with the expression in `if` and the text of the refusal
    /// in `else`. There may be one, or a list.
    pub fn guards(&mut self, node: Option<&Node>, scope: &Scope) -> Vec<Guard> {
        let mut guards = Vec::new();
        for item in node.map_or(&[][..], Node::items) {
            let mut test = Some(item);
            if matches!(item.content, Content::Table(_)) {
                self.check_keys(item, &["if", "else"]);
                test = self.required(item, "if", "\"price > 0\"");
            }
            let otherwise = item.get("else").map(|reason| self.template(Some(reason), scope));
            if let Some(test) = test {
                guards.push(Guard { test: self.expression(test, scope, &Type::Bool), otherwise });
            }
        }
        guards
    }

    pub fn milliseconds(&mut self, node: &Node) -> u64 {
        let seconds = match node.content {
            Content::Int(seconds) => seconds as f64,
            Content::Float(seconds) => seconds,
            _ => f64::NAN,
        };
        if !(0.0..=limits::SECONDS as f64).contains(&seconds) {
            self.report_malformed(
                node,
                &format!("a number of seconds, from 0 to {}", limits::SECONDS),
                "2.5, with no quotes",
            );
        }
        (seconds * 1000.0).round() as u64
    }

    /// Reads a delay in seconds, written as a number or as an expression.
    pub fn delay(&mut self, node: &Node, scope: &Scope) -> Delay {
        match node.content {
            Content::Text(_) => Delay::Seconds(self.expression(node, scope, &Type::Int)),
            _ => Delay::Milliseconds(self.milliseconds(node)),
        }
    }
}
