//! How a request to the API server can fail.

use crate::error::{Error, Result, root_cause};

const SEE_WHETHER_IT_RUNS: &str = "`podlab cluster status` shows whether it runs";

#[derive(Debug, Clone)]
pub enum ApiError {
    /// The server answered, and said no.
    Refused {
        code: u16,
        message: String,
    },
    Unreachable(String),
}

pub type ApiResult<T> = Result<T, ApiError>;

impl ApiError {
    pub fn is(&self, wanted: u16) -> bool {
        matches!(self, Self::Refused { code, .. } if *code == wanted)
    }

    pub(super) fn timed_out() -> Self {
        Self::Unreachable("no answer in time".to_owned())
    }
}

impl std::fmt::Display for ApiError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused { message, .. } => f.write_str(message),
            Self::Unreachable(cause) => write!(f, "the API server cannot be reached: {cause}"),
        }
    }
}

impl From<kube::Error> for ApiError {
    fn from(error: kube::Error) -> Self {
        match error {
            kube::Error::Api(status) => Self::Refused { code: status.code, message: status.message },
            other => Self::Unreachable(root_cause(&other)),
        }
    }
}

/// Whether the error comes of a request of podlab's that the API server did not answer.
pub fn is_unanswered(error: &Error) -> bool {
    error.hints.iter().any(|hint| hint == SEE_WHETHER_IT_RUNS)
}

impl From<ApiError> for Error {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::Refused { .. } => Self::environment(error),
            ApiError::Unreachable(_) => Self::environment(error).hint(SEE_WHETHER_IT_RUNS),
        }
    }
}
