//! The limits on the size of a rule file and on the work of a running institution.

pub const FILE_BYTES: usize = 256 * 1024;
pub const SCENES: usize = 32;
pub const TRANSITIONS: usize = 64;
/// Maximum number of each of these: roles, messages, norms, goods, types, and one scene's states, variables and staff.
pub const DEFINITIONS: usize = 64;
pub const ARCS_PER_SCENE: usize = 256;
pub const INSTANCES: usize = 16;
/// Maximum number of people in one role in one scene.
pub const SEATS: usize = 1000;
pub const NAME_CHARS: usize = 32;
/// Maximum number of expressions in one file, counting those inside texts and effects.
pub const EXPRESSIONS: usize = 3000;
pub const EXPRESSION_CHARS: usize = 500;
/// Maximum number of items in one list or map.
pub const ITEMS: usize = 1000;
pub const TEXT_CHARS: usize = 500;
/// Largest magnitude of any stored number, and of anybody's credit.
pub const NUMBER: i64 = 1_000_000_000_000;
/// The longest timeout or deadline, in seconds.
pub const SECONDS: i64 = 365 * 24 * 3600;
/// Maximum number of open obligations of one person in one institution.
pub const OBLIGATIONS: usize = 64;
/// Maximum operations for one task, such as a message with its effects, a scene's timeouts and staff, or a person's
/// panel.
pub const COST: u64 = 2_000_000;
/// Average operations per tick that are allowed to all the tasks that share one budget.
pub const COST_PER_TICK: u64 = 400_000;
