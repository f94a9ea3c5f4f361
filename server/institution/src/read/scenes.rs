//! Reading of scenes: their states, seats, arcs and scripted staff.

use super::Declared;
use super::effects::EffectContext;
use super::node::{Content, Node};
use super::reader::{NameKind, Reader};
use crate::call::split_call;
use crate::expression::Scope;
use crate::limits::{ARCS_PER_SCENE, DEFINITIONS, INSTANCES, SEATS};
use crate::report::Flaw;
use crate::rules::{
    Arc, Delay, Message, Pattern, Receiver, Scene, Script, ScriptLine, Seat, State, Trigger, Utterance, Variable,
};
use crate::value::Type;
use crate::{Rules, name};

const KEYS: [&str; 10] =
    ["about", "instances", "paused", "chat", "states", "roles", "variables", "board", "arcs", "staff"];
const ARC_KEYS: [&str; 9] = ["from", "to", "message", "sender", "receiver", "suggest", "after", "guard", "effects"];
const DEFAULT_SEATS: usize = 50;
const ONLY_STATE: &str = "open";

/// The names and variables that the arcs and staff of one scene can refer to.
struct SceneContext<'a> {
    rules: &'a Rules,
    declared: &'a Declared,
    states: Vec<String>,
    variables: &'a [Variable],
    scope: Scope,
}

fn values(count: usize) -> String {
    match count {
        0 => "nothing".into(),
        1 => "1 value".into(),
        _ => format!("{count} values"),
    }
}

impl Reader {
    pub(super) fn scene(&mut self, name: &str, node: &Node, rules: &Rules, declared: &Declared) -> Scene {
        self.check_keys(node, &KEYS);
        let variables = self.variables(node.get("variables"), &declared.types, &declared.scope.variables);
        let scope = declared.in_scene(&variables);
        let states = self.states(node, &scope);
        let names = states.iter().map(|state| state.name.clone()).collect();
        let context = SceneContext { rules, declared, states: names, variables: &variables, scope };

        let seats = self.required(node, "roles", "{ guest = { max = 10 } }");
        let seats = self.table(seats);
        let seats = self.at_most(seats, |(_, node)| node.line, "roles in a scene", DEFINITIONS);
        let seats = seats.iter().map(|(role, node)| self.seat(role, node, &context)).collect();
        let personal = context.scope.with([declared.me()]);
        let board = self.table(node.get("board"));
        let board = self.at_most(board, |(_, node)| node.line, "lines on a board", DEFINITIONS);
        let items = |key| node.get(key).map_or(&[][..], Node::items);
        let arcs = self.at_most(items("arcs"), |it| it.line, "arcs in a scene", ARCS_PER_SCENE);
        let staff = self.at_most(items("staff"), |it| it.line, "staff in a scene", DEFINITIONS);
        let staff: Vec<Script> = staff.iter().map(|node| self.script(node, &context)).collect();
        self.check_names(staff.iter().map(|it| (name::shown(&it.name), it.line)), NameKind::Label);
        Scene {
            name: name.into(),
            line: node.line,
            about: self.about(node),
            instances: self.count(node.get("instances"), 1, INSTANCES).unwrap_or(1) as u32,
            starts_paused: self.boolean(node.get("paused"), false),
            allows_chat: self.boolean(node.get("chat"), true),
            states,
            seats,
            board: board.iter().map(|(label, node)| (label.clone(), self.template(Some(node), &personal))).collect(),
            arcs: arcs.iter().map(|node| self.arc(node, &context)).collect(),
            staff,
            variables,
        }
    }

    /// Reads a scene's states: either a list of names, or a table that gives each state a headline to show on the
    /// scene's notice board.
    fn states(&mut self, scene: &Node, scope: &Scope) -> Vec<State> {
        let written: Vec<(&str, usize, Option<&Node>)> = match scene.get("states") {
            Some(Node { content: Content::Table(entries), .. }) => {
                entries.iter().map(|(name, it)| (&**name, it.line, Some(it))).collect()
            }
            Some(list) => list.items().iter().map(|item| (self.text(Some(item)), item.line, None)).collect(),
            None => Vec::new(),
        };
        let written = if written.is_empty() { vec![(ONLY_STATE, scene.line, None)] } else { written };
        let written = self.at_most(&written, |(_, line, _)| *line, "states in a scene", DEFINITIONS);
        self.check_names(written.iter().map(|&(name, line, _)| (name, line)), NameKind::Label);
        written
            .iter()
            .map(|&(name, line, it)| State { name: name.into(), line, headline: self.template(it, scope) })
            .collect()
    }

    fn some_states(&mut self, node: Option<&Node>, context: &SceneContext) -> Vec<String> {
        self.nonempty_references(node, "state", &context.states).unwrap_or_else(|| context.states.clone())
    }

    /// Reads the states in which a role may enter or leave a scene, which default to all of them. The list may be
    /// empty, for a role that only scripted staff play.
    fn door_states(&mut self, node: Option<&Node>, context: &SceneContext) -> Vec<String> {
        self.references(node, "state", &context.states).unwrap_or_else(|| context.states.clone())
    }

    fn seat(&mut self, role: &str, node: &Node, context: &SceneContext) -> Seat {
        self.check_keys(node, &["min", "max", "enter", "leave"]);
        let min = self.count(node.get("min"), 0, SEATS).unwrap_or(0);
        let usual = if context.rules.is_staff(role) { 1 } else { DEFAULT_SEATS };
        Seat {
            role: self.check_reference(role, node.line, "role", &context.declared.roles),
            line: node.line,
            min,
            max: self.count(node.get("max"), min.max(1), SEATS).unwrap_or(usual.max(min)),
            enter: self.door_states(node.get("enter"), context),
            leave: self.door_states(node.get("leave"), context),
        }
    }

    /// Reads `Name(a, b)`. Returns the declared message of that name, and the source text of each argument.
    pub(super) fn message_call<'n, 'r>(
        &mut self,
        node: &'n Node,
        rules: &'r Rules,
    ) -> Option<(&'r Message, Vec<&'n str>)> {
        let Some((name, arguments)) = split_call(self.text(Some(node))) else {
            self.report_malformed(node, "a message", "\"Bid(amount)\"");
            return None;
        };
        let Some(message) = rules.message(name) else {
            self.report
                .error(node.line, Flaw::undefined("message", name, rules.messages.iter().map(|it| it.name.as_str())));
            return None;
        };
        if arguments.len() != message.fields.len() {
            let fields: Vec<&str> = message.fields.iter().map(|(name, _)| name.as_str()).collect();
            let text =
                format!("{name} needs {} in its brackets, and has {}", values(fields.len()), values(arguments.len()));
            self.report.error(node.line, Flaw::new("type", text, format!("write {name}({})", fields.join(", "))));
        }
        Some((message, arguments))
    }

    /// Reads a message pattern such as `Bid(amount)`. Returns it with the variables that it binds and their types.
    pub(super) fn pattern(
        &mut self,
        node: &Node,
        rules: &Rules,
        taken: &[(String, Type)],
    ) -> (Pattern, Vec<(String, Type)>) {
        let call = self.message_call(node, rules);
        // The variables of an unknown message are still bound, so that only the message is reported.
        let written =
            if let Content::Text(text) = &node.content { split_call(text).unwrap_or_default().1 } else { Vec::new() };
        let kind = |index: usize| {
            call.as_ref().and_then(|(it, _)| it.fields.get(index)).map_or(Type::Any, |(_, it)| it.bound())
        };
        let bound: Vec<(String, Type)> = written
            .iter()
            .enumerate()
            .filter(|(_, name)| **name != "_")
            .map(|(index, name)| ((*name).into(), kind(index)))
            .collect();
        self.check_names(bound.iter().map(|(name, _)| (name.as_str(), node.line)), NameKind::Variable);
        for (name, _) in &bound {
            self.check_not_shadowing(name, node.line, taken);
        }
        let message = call.map(|(message, _)| message.name.clone()).unwrap_or_default();
        (Pattern { message, variables: written.into_iter().map(String::from).collect() }, bound)
    }

    fn arc(&mut self, node: &Node, context: &SceneContext) -> Arc {
        self.check_keys(node, &ARC_KEYS);
        let (trigger, scope) = match (node.get("message"), node.get("after")) {
            (Some(message), None) => {
                let (utterance, scope) = self.utterance(node, message, context);
                (Trigger::Message(utterance.into()), scope)
            }
            (None, Some(after)) if ["sender", "receiver", "suggest"].iter().all(|key| node.get(key).is_none()) => {
                self.required(node, "from", "\"STATE\"");
                self.required(node, "to", "\"STATE\"");
                (Trigger::Timeout(self.delay(after, &context.scope)), context.scope.clone())
            }
            _ => {
                self.report_malformed(
                    node,
                    "either a message with its sender, or a timeout",
                    "message = \"Bid(amount)\", or after = 5",
                );
                return Arc {
                    line: node.line,
                    from: vec![],
                    to: None,
                    trigger: Trigger::Timeout(Delay::Milliseconds(0)),
                    guards: vec![],
                    effects: vec![],
                };
            }
        };
        let effect_context = EffectContext {
            scope: scope.drawing(),
            variables: context.variables,
            visitor: &context.rules.visitor,
            in_loop: false,
        };
        Arc {
            line: node.line,
            from: self.some_states(node.get("from"), context),
            to: node.get("to").map(|to| self.reference(to, "state", &context.states)),
            trigger,
            guards: self.guards(node.get("guard"), &scope),
            effects: self.effects(node.get("effects"), &effect_context),
        }
    }

    fn utterance(&mut self, arc: &Node, message: &Node, context: &SceneContext) -> (Utterance, Scope) {
        let (pattern, bound) = self.pattern(message, context.rules, &context.scope.variables);
        let spoken = context.scope.with([context.declared.me(), ("sender".into(), Type::Person)]);
        let scope = spoken.with(bound);
        let senders = if context.rules.message(&pattern.message).is_some_and(|message| message.is_report) {
            if let Some(sender) = arc.get("sender") {
                self.reference(sender, "sender of this message", &["world".into()]);
            }
            Vec::new()
        } else {
            let sender = self.required(arc, "sender", "\"ROLE\"");
            self.nonempty_references(sender, "role", &context.declared.roles).unwrap_or_default()
        };
        let receiver = match (arc.get("receiver"), self.text(arc.get("receiver"))) {
            (None, _) | (_, "all") => Receiver::All,
            (Some(node), written) if context.rules.role(written).is_some() => {
                if scope.type_of(written).is_some() {
                    let text = format!("{written} is both a role and a variable, so the receiver is not clear");
                    self.report.error(node.line, Flaw::new("name", text, "rename the variable"));
                }
                Receiver::Role(written.into())
            }
            (Some(node), written) if name::is_identifier(written) && scope.type_of(written).is_none() => {
                let people =
                    scope.variables.iter().filter(|(_, kind)| *kind == Type::Person).map(|(name, _)| name.clone());
                let known: Vec<String> =
                    ["all".into()].into_iter().chain(context.declared.roles.clone()).chain(people).collect();
                Receiver::Role(self.check_reference(written, node.line, "receiver", &known))
            }
            (Some(node), written) => Receiver::People(self.people(written, node.line, &scope)),
        };
        let mut suggestions = vec![None; pattern.variables.len()];
        for (variable, node) in self.table(arc.get("suggest")) {
            self.check_reference(variable, node.line, "variable of this message", &pattern.variables);
            if let Some(index) = pattern.variables.iter().position(|it| it == variable) {
                suggestions[index] =
                    Some(self.expression(node, &spoken, scope.type_of(variable).unwrap_or(&Type::Any)));
            }
        }
        let sender_line = arc.line_of("sender");
        let receiver_line = arc.line_of("receiver");
        (Utterance { pattern, senders, sender_line, receiver, receiver_line, suggestions }, scope)
    }

    fn script(&mut self, node: &Node, context: &SceneContext) -> Script {
        self.check_keys(node, &["name", "role", "present", "says"]);
        let name = self.required(node, "name", "\"Clerk\"");
        let role = self.required(node, "role", "\"ROLE\"");
        let switches =
            context.scope.variables.iter().filter(|(_, kind)| *kind == Type::Bool).map(|(name, _)| name.clone());
        let switches: Vec<String> = switches.collect();
        let lines = self.at_most(
            node.get("says").map_or(&[], Node::items),
            |it| it.line,
            "things that one script says",
            DEFINITIONS,
        );
        Script {
            name: format!("{}{}", name.map_or("staff", |name| self.text(Some(name))), name::SCRIPT_MARK),
            line: node.line,
            role: role.map(|role| self.reference(role, "role", &context.declared.roles)).unwrap_or_default(),
            present: node
                .get("present")
                .map(|node| self.reference(node, "setting or variable of the type bool", &switches)),
            lines: lines.iter().filter_map(|script_line| self.script_line(script_line, context)).collect(),
        }
    }

    fn script_line(&mut self, node: &Node, context: &SceneContext) -> Option<ScriptLine> {
        self.check_keys(node, &["in", "after", "if", "each", "as", "say"]);
        if node.get("as").is_some() {
            self.required(node, "each", "\"members('buyer')\"");
        }
        let scope = context.scope.with([context.declared.me()]);
        let (each, inner) = self.each(node, &scope).unzip();
        let inner = inner.as_ref().unwrap_or(&scope).drawing();
        let say = self.required(node, "say", "\"Quote(price - 5)\"")?;
        let (message, arguments) = self.message_call(say, context.rules)?;
        let arguments = arguments.iter().zip(&message.fields);
        Some(ScriptLine {
            line: node.line,
            arguments: arguments
                .map(|(source, (_, kind))| self.compile(source, say.line, &inner, &kind.bound()))
                .collect(),
            states: self.some_states(node.get("in"), context),
            after: node.get("after").map_or(Delay::Milliseconds(0), |after| self.delay(after, &scope)),
            test: node.get("if").map(|test| self.expression(test, &scope, &Type::Bool)),
            each,
            message: message.name.clone(),
        })
    }
}
