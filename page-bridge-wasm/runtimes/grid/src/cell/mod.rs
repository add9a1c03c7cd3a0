//! The tools that look at a grid on the screen, and act on it as a person does.

pub mod analysis;
pub mod click;
mod click_point;
pub mod drop_files;
pub mod info;
pub mod menu;
pub mod proposal;
pub mod replay_name;
pub mod screenshot;
pub mod target;
pub mod typing;
