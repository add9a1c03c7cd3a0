//! Replays: lists of tool calls with their expected results, which run with no model. This module is the file and
//! its rules. `recorder` writes one from what an agent did, and `runner` plays one.

pub mod format;
pub mod portable;
