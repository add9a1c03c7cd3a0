//! The executor that runs in the page.
