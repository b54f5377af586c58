//! Why a device could not be measured.

use crate::host::ReadError;

/// Why a device could not be measured.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A kernel computed the wrong thing, so its time means nothing.
    #[error("the device gave a wrong result at word {word} of this work: {work}")]
    WrongOutput {
        /// The work, as [`Figure::work`](super::Figure::work) names it.
        work: &'static str,
        /// The index of the first wrong word.
        word: usize,
    },
    /// The device was lost, or took too long.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A result could not be read back.
    #[error("the device gave no output buffer back")]
    Unreadable,
}
