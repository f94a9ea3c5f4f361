//! Why a card or a form could not make a command of what the person did, with the English for each reason.

use courtyard_link::{Command, CommandError};

/// What a person submitted through a card: a command, or the reason that none could be made.
pub type Submission = Result<Command, Refusal>;

/// Why the window refused to turn the person's input into a command, without asking the server. A `field` is the name
/// of a form's field, as it is shown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("there is nothing to say with that key here")]
    NoQuickMessage,
    #[error("let go of the key for a second first")]
    StillPaying,
    #[error("you cannot say {message} just now")]
    NotSayable { message: String },
    #[error("fill in the {field} first")]
    EmptyField { field: String },
    #[error("choose the {field} first")]
    NothingChosen { field: String },
    #[error("the {field} must be a whole number")]
    NotWholeNumber { field: String },
    #[error("in row {row}, {cause}")]
    InRow { row: usize, cause: Box<Refusal> },
    #[error("first type a whole number in the Credit box")]
    BadCredit,
    #[error("there is no game here; the map shows the way to each")]
    NoGameHere,
    #[error("give the name of a file")]
    NotAFile,
    #[error("that file is there already")]
    FileExists,
    #[error("no word is on that key yet; type one in the box below")]
    NoWordOnKey,
    #[error("this box is for the dog; use the form, or the console")]
    PasswordAsWord,
    #[error(transparent)]
    Command(#[from] CommandError),
}
