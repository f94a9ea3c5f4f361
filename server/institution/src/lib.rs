//! Electronic institutions.
