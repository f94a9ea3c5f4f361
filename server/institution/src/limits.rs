//! Every ceiling that a rule file or a running institution can meet.

pub const FILE_BYTES: usize = 256 * 1024;
pub const SCENES: usize = 32;
pub const TRANSITIONS: usize = 64;
/// Of each other kind: roles, messages, norms, goods, types, and one scene's states, variables and staff.
pub const DEFINITIONS: usize = 64;
pub const ARCS_PER_SCENE: usize = 256;
pub const INSTANCES: usize = 16;
/// For one role in one scene.
pub const SEATS: usize = 1000;
pub const NAME_CHARS: usize = 32;
/// In one file, with those inside texts and effects.
pub const EXPRESSIONS: usize = 3000;
pub const EXPRESSION_CHARS: usize = 500;
/// In one list or map.
pub const ITEMS: usize = 1000;
pub const TEXT_CHARS: usize = 500;
/// No number, and nobody's credit, is farther from zero.
pub const NUMBER: i64 = 1_000_000_000_000;
/// The longest timeout or deadline.
pub const SECONDS: i64 = 365 * 24 * 3600;
/// That one person may have open.
pub const OBLIGATIONS: usize = 64;
/// The operations of one task, such as a message with its effects, a scene's timeouts and staff, or a person's panel.
pub const COST: u64 = 2_000_000;
/// What the tasks that share a budget may cost in the long run.
pub const COST_PER_TICK: u64 = 400_000;
