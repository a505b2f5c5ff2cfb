//! What a reader needs: the [`outline`] of each module, and the [`mechanisms`] that act indirectly,
//! with their purposes.

pub mod mechanisms;
pub mod outline;
