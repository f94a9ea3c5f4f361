//! The limits on the size of a rule file and on the work of a running institution.

pub const FILE_BYTES: usize = 256 * 1024;
pub const SCENES: usize = 32;
pub const TRANSITIONS: usize = 64;
/// Maximum number of definitions of any one kind: a rule file's roles, messages, norms, goods or types, or one scene's
/// states, variables or staff.
pub const DEFINITIONS: usize = 64;
pub const ARCS_PER_SCENE: usize = 256;
pub const INSTANCES: usize = 16;
/// Maximum number of people in one role in one scene.
pub const SEATS: usize = 1000;
pub const NAME_CHARS: usize = 32;
/// Maximum number of expressions in one rule file, counting those inside text templates and effects.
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
/// Maximum operations of rule evaluation for one task, such as carrying out a message with its effects, running a
/// scene's timeouts and staff, or building the panel that a person sees.
pub const COST: u64 = 2_000_000;
/// Average operations of rule evaluation per tick that are allowed, in total, to the scenes or visitors that share one
/// budget.
pub const COST_PER_TICK: u64 = 400_000;
