//! What is wrong with rules whose names and types are all sound.

use crate::{Report, Rules};

pub(crate) fn check(_rules: &Rules, _report: &mut Report) {}
