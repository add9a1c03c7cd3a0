//! The localhost hub.
