//! Whose rights are judged.

use crate::check::scalar::written_as_scalar;

pub const SIGNED_IN: &str = "system:authenticated";
pub const SERVICE_ACCOUNTS: &str = "system:serviceaccounts";

#[derive(Debug, Clone)]
pub struct Identity {
    written: String,
}
written_as_scalar!(Identity, "`serviceaccount/NAME` in the lab's namespace, `user/NAME` or `group/NAME`.");

pub fn service_account_user(namespace: &str, name: &str) -> String {
    format!("system:serviceaccount:{namespace}:{name}")
}

impl Identity {
    fn parse(written: String) -> Result<Self, String> {
        match written.split_once('/') {
            Some(("serviceaccount" | "user" | "group", name)) if !name.is_empty() => Ok(Self { written }),
            _ => Err("`as` is `serviceaccount/NAME`, `user/NAME` or `group/NAME`".to_owned()),
        }
    }

    /// The user and the groups that the API server would authenticate. A group has no user.
    pub fn user_and_groups(&self, namespace: &str) -> (String, Vec<String>) {
        let (user, mut groups) = match self.written.split_once('/').unwrap_or_default() {
            ("serviceaccount", name) => (
                service_account_user(namespace, name),
                vec![SERVICE_ACCOUNTS.to_owned(), format!("{SERVICE_ACCOUNTS}:{namespace}")],
            ),
            ("user", name) => (name.to_owned(), Vec::new()),
            (_, group) => (String::new(), vec![group.to_owned()]),
        };
        groups.push(SIGNED_IN.to_owned());
        (user, groups)
    }
}
