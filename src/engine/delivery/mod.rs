//! Logs that have come back from the GPU: kept in bounded memory until they are read, printed or reported.

mod bounded;
mod echo;
mod history;
mod lines;
mod listing;
#[cfg(test)]
mod tests;
mod unread;

pub use bounded::Batch;
pub use echo::EchoLimit;
pub(super) use history::ReportHistory;
pub use lines::{Line, for_each_line};
pub use listing::Listing;
pub use unread::Echo;
pub(super) use unread::UnreadLogs;
