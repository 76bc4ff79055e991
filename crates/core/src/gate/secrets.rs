//! `{{secret:NAME}}`: filled in only on the secret's own sites, and from then on kept out of every result.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use tabreins_hiding::{PrivateKind, PrivateValue, authority_of};
use tabreins_protocol::{
    ErrorCode, SitePattern,
    quote::{one_line, quoted, shortened},
    wire::Door,
};

use super::{Act, Credentials, Destination, Permitted, SessionGate, sites_of};
use crate::{Call, Result, frame::Frame};

/// A stretch of the text that is to be typed.
#[derive(Clone, Debug)]
pub struct Piece {
    pub text: String,
    /// Where the agent's own text has it, or its placeholder.
    pub written: Range<usize>,
    /// The name of the secret that it is from.
    pub secret: Option<String>,
}

impl Piece {
    /// Each character as a piece of its own.
    pub fn characters(&self) -> impl Iterator<Item = (char, Piece)> {
        self.text.char_indices().map(|(at, character)| {
            let own = self.written.start + at..self.written.start + at + character.len_utf8();
            let written = if self.secret.is_some() { self.written.clone() } else { own };
            (character, Piece { text: character.into(), written, secret: self.secret.clone() })
        })
    }

    /// Joins neighbours that come from one place.
    pub fn joined(pieces: impl Iterator<Item = Piece>) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = pieces.collect();
        pieces.dedup_by(|later, earlier| {
            let follows = if later.secret.is_some() {
                later.written == earlier.written
            } else {
                later.written.start == earlier.written.end
            };
            let joins = follows && later.secret == earlier.secret;
            if joins {
                earlier.text += &later.text;
                earlier.written.end = later.written.end;
            }
            joins
        });
        pieces
    }
}

impl SessionGate {
    /// One pass: what a secret's value holds is never expanded in turn. A web app's text stays as it is.
    pub async fn expand_secrets(&self, call: &Call, frame: &Frame, text: &str) -> Result<Vec<Piece>> {
        let plain = |written: Range<usize>| Piece { text: text[written.clone()].into(), written, secret: None };
        let (mut pieces, mut done) = (Vec::new(), 0);
        while let Some((before, name, after)) = next_placeholder(&text[done..]).filter(|_| self.web_app.is_none()) {
            let written = done + before.len()..text.len() - after.len();
            pieces.push(plain(done..written.start));
            done = written.end;
            call.awaiting("the keychain");
            pieces.push(Piece { text: self.reveal(frame, name).await?, written, secret: Some(name.into()) });
            call.awaiting("");
        }
        pieces.push(plain(done..text.len()));
        Ok(pieces)
    }

    /// Gives a destination the `user:password` that was written before its host. `server` is leave to act there.
    pub async fn sign_in(
        &self,
        call: &Call,
        server: &Permitted<Act>,
        to: Destination,
        written: &str,
    ) -> Result<Destination> {
        let (mut user, mut password) = (String::new(), None);
        let mut written_out = Vec::new();
        for Piece { text, secret, .. } in self.expand_secrets(call, server.frame(), written).await? {
            let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
            match (&mut password, secret.is_some(), text.split_once(':')) {
                (None, false, Some((before, after))) => {
                    user += &decoded(before);
                    password = Some(decoded(after));
                    written_out.push(decoded(after));
                }
                (password, true, _) => *password.as_mut().unwrap_or(&mut user) += &text,
                (password, false, _) => *password.as_mut().unwrap_or(&mut user) += &decoded(&text),
            }
        }
        // Only the user's name may be a secret, and the password written out beside it is hidden like any other.
        written_out.retain(|value| Some(value) == password.as_ref() && !value.is_empty());
        let sites = sites_of([server.frame()]);
        let typed = |value| PrivateValue {
            value,
            kind: PrivateKind::Typed,
            sites: sites.clone(),
            prefixes: Vec::new(),
            is_common: false,
        };
        self.hide(written_out.into_iter().map(typed).collect()).await?;
        Ok(to.with_credentials(Credentials { user, password: password.unwrap_or_default() }))
    }

    async fn reveal(&self, frame: &Frame, name: &str) -> Result<String> {
        if self.spec.door == Door::Hub {
            let way_out = "Nothing was typed. Ask the person to enter it, with `wait` and `ask`.";
            return Err(ErrorCode::Unsupported.with("secrets are not available through a hub or a grid.").and(way_out));
        }
        let shown = quoted(&shortened(name, 60));
        let lookup = self.gate.deps.host.secret(name).await.map_err(|failure| {
            let message = format!("the secret {shown} could not be looked up ({}).", one_line(&failure.cause));
            ErrorCode::NeedsApproval.with(message).and("It was not typed. Ask the person to unlock their keychain.")
        });
        let Some(secret) = lookup? else {
            let way_out = "The person can store it with `tabreins secret set NAME --site PATTERN`.";
            return Err(ErrorCode::InvalidArgument.with(format!("no secret is named {shown}.")).and(way_out));
        };
        let site = sites_of([frame]).pop();
        if !site.as_ref().is_some_and(|site| secret.sites.iter().any(|own| own.includes(site))) {
            let own: Vec<_> = secret.sites.iter().map(SitePattern::to_string).collect();
            let here = site.map_or_else(|| "no site".into(), |site| site.to_string());
            let message = format!("the secret {shown} is for {}, and not for {here}.", own.join(", "));
            return Err(ErrorCode::Blocked.with(message).and("It was not typed. Check that this is the right site."));
        }
        self.gate.note_used(name, secret.clone()).await?;
        Ok(secret.value)
    }
}

/// An address without its `user:password@`, and those, if a secret is among them. No secret goes into an address.
pub fn split_off_secrets(address: &str) -> (String, Option<&str>) {
    let authority = authority_of(address);
    match address[authority.clone()].rsplit_once('@').filter(|(written, _)| next_placeholder(written).is_some()) {
        Some((written, _)) => {
            ([&address[..authority.start], &address[authority.start + written.len() + 1..]].concat(), Some(written))
        }
        None => (address.to_owned(), None),
    }
}

/// The text before the first placeholder, its name, and the text after it. Other `{{…}}` are just text.
fn next_placeholder(text: &str) -> Option<(&str, &str, &str)> {
    const WORD: &str = "secret";
    let mut openings =
        text.match_indices('{').filter_map(|(start, _)| Some((start, text[start..].strip_prefix("{{")?)));
    let (start, inside) = openings.find_map(|(start, rest)| {
        let (word, rest) = rest.trim_start().split_at_checked(WORD.len())?;
        Some((start, rest.trim_start().strip_prefix(':').filter(|_| word.eq_ignore_ascii_case(WORD))?))
    })?;
    let (name, after) = inside.split_once("}}")?;
    Some((&text[..start], name.trim(), after))
}
