//! Why somebody is not served.

/// Each holds a reason for the client to read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Denial {
    Final(String),
    /// It should pass, so the client may try again by itself.
    Passing(String),
    /// Final, and their token has ended.
    SignedOut(String),
}

impl Denial {
    pub fn stopping() -> Self {
        Self::Passing("the server is stopping".into())
    }

    pub fn revoked() -> Self {
        Self::SignedOut("that sign-in has expired or been revoked; sign in with your password".into())
    }

    pub fn reason(&self) -> &str {
        let (Self::Final(reason) | Self::Passing(reason) | Self::SignedOut(reason)) = self;
        reason
    }

    pub fn into_reason(self) -> String {
        self.reason().into()
    }
}

impl From<String> for Denial {
    fn from(reason: String) -> Self {
        Self::Final(reason)
    }
}

impl From<&str> for Denial {
    fn from(reason: &str) -> Self {
        Self::Final(reason.into())
    }
}

impl From<anyhow::Error> for Denial {
    fn from(error: anyhow::Error) -> Self {
        let cause = crate::store::describe(&error);
        tracing::error!(cause, "the database failed a request");
        Self::Passing(format!("the server's database failed: {cause}"))
    }
}

impl From<sqlx::Error> for Denial {
    fn from(error: sqlx::Error) -> Self {
        anyhow::Error::from(error).into()
    }
}
