//! `storage`: the cookies and web storage of the tab's own site. Every change is read back.

use serde::{Deserialize, Serialize};
use tabreins_protocol::{
    ErrorCode, Part,
    outcome::Base64,
    quote::{one_line, quoted, shortened},
    tools::{Storage, StorageAction, StorageKind},
};
use url::Url;

use crate::{
    Result,
    action::Action,
    driver::Cookie,
    gate::{Act, Full, Permitted},
    probe::{ReadStorage, StorageArea, StoredItem, WriteStorage},
};

const LISTED: usize = 200;
const NAME_CHARS: usize = 100;
/// The first second of 1970.
const EXPIRED: f64 = 1.0;

/// Playwright's `storageState`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    cookies: Vec<Cookie>,
    origins: Vec<OriginState>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct OriginState {
    origin: String,
    #[serde(default)]
    local_storage: Vec<StoredItem>,
}

struct Site<'a> {
    action: &'a Action,
    args: &'a Storage,
    pass: Permitted<Full>,
    host: String,
}

pub async fn storage(action: &Action, args: &Storage) -> Result<()> {
    let top = action.top()?;
    let host = Url::parse(&top.origin).ok().and_then(|url| url.host_str().map(str::to_owned));
    let host = host.ok_or_else(|| ErrorCode::RestrictedPage.with("this tab shows no site. Navigate to one first."))?;
    let pass = action.admit::<Full>(&top).await?;
    action.gate.approve_scripts_in(&action.call, &top).await?;
    let site = Site { action, args, pass, host };
    match args.action {
        StorageAction::List => site.list().await,
        StorageAction::Set => site.set().await,
        StorageAction::Clear => site.clear().await,
        StorageAction::Save => site.save().await,
        StorageAction::Load => site.load().await,
    }
}

impl Site<'_> {
    fn wants(&self, kind: StorageKind) -> bool {
        self.args.kind.is_none_or(|wanted| wanted == kind)
    }

    fn is_named(&self, name: &str) -> bool {
        self.args.name.as_ref().is_none_or(|wanted| wanted == name)
    }

    fn areas(&self) -> impl Iterator<Item = (&'static str, StorageArea)> {
        let all = [(StorageKind::Local, StorageArea::Local), (StorageKind::Session, StorageArea::Session)];
        all.into_iter().filter(|(kind, _)| self.wants(*kind)).map(|(kind, area)| (kind.word(), area))
    }

    async fn cookies(&self) -> Result<Vec<Cookie>> {
        let mut cookies =
            if self.wants(StorageKind::Cookie) { self.action.driver().cookies(&self.pass).await? } else { Vec::new() };
        cookies.retain(|cookie| self.is_named(&cookie.name));
        Ok(cookies)
    }

    async fn items(&self, area: StorageArea) -> Result<Vec<StoredItem>> {
        let mut items = self.action.ask(&self.pass.reading(), ReadStorage { area }).await?;
        items.retain(|item| self.is_named(&item.name));
        Ok(items)
    }

    async fn write_cookies(&self, cookies: &[Cookie]) -> Result<()> {
        if cookies.is_empty() {
            return Ok(());
        }
        self.action.set_cookies(&self.action.judge_frame(self.pass.frame()).await?, cookies).await?;
        let now = self.cookies().await?;
        let is_kept = |cookie: &Cookie| {
            let is_it = |it: &&Cookie| {
                (&it.name, &it.path) == (&cookie.name, &cookie.path)
                    && it.domain.trim_start_matches('.') == cookie.domain.trim_start_matches('.')
            };
            if cookie.expires == EXPIRED {
                !now.iter().any(|it| is_it(&it))
            } else {
                now.iter().filter(is_it).any(|it| it.value == cookie.value)
            }
        };
        match cookies.iter().find(|cookie| !is_kept(cookie)) {
            Some(cookie) => Err(ErrorCode::Rejected
                .with(format!("the browser did not take the change to the cookie {}.", quoted(&cookie.name)))),
            None => Ok(()),
        }
    }

    async fn write_items(&self, area: StorageArea, items: Vec<(String, Option<String>)>) -> Result<()> {
        if items.is_empty() {
            return Ok(());
        }
        let judged = self.action.judge_frame::<Act>(self.pass.frame()).await?;
        let refusal = self.action.change(&judged, WriteStorage { area, items }).await?;
        refusal.map_or(Ok(()), |why| {
            Err(ErrorCode::Rejected.with(format!("the browser refused to store it: {}", one_line(&why))))
        })
    }

    async fn list(&self) -> Result<()> {
        let line = |kind: &str, name: &str, value: &str| {
            format!("{kind} {} {} characters", quoted(&shortened(name, NAME_CHARS)), value.chars().count())
        };
        let cookies = match self.cookies().await {
            Err(error) if error.code == ErrorCode::Unsupported && self.args.kind.is_none() => {
                self.action.say(Part::Note("Cookies are left out: only a debugger reaches them.".into()));
                Vec::new()
            }
            cookies => cookies?,
        };
        let mut lines = Vec::from_iter(cookies.iter().map(|it| {
            let marks = [(it.http_only, " HttpOnly"), (it.secure, " Secure"), (it.expires < 0.0, " session")];
            let marks: String = marks.into_iter().filter(|(applies, _)| *applies).map(|(_, mark)| mark).collect();
            format!(
                "{} for {}{marks}",
                line("cookie", &it.name, &it.value),
                quoted(&format!("{}{}", it.domain, it.path))
            )
        }));
        for (kind, area) in self.areas() {
            lines.extend(self.items(area).await?.iter().map(|item| line(kind, &item.name, &item.value)));
        }
        let more = lines.drain(lines.len().min(LISTED)..).count();
        lines.extend((more > 0).then(|| format!("({more} more. Give a `kind` or a `name`.)")));
        let text = if lines.is_empty() { "Nothing is stored.".into() } else { lines.join("\n") };
        self.action.say(Part::Lines { text, cursor: None });
        Ok(())
    }

    async fn set(&self) -> Result<()> {
        let (Storage { name: Some(name), value: Some(value), .. }, action) = (self.args, self.action) else {
            return Ok(());
        };
        let pieces = action.gate.expand_secrets(&action.call, self.pass.frame(), &value.0).await?;
        let value: String = pieces.into_iter().map(|piece| piece.text).collect();
        match self.areas().next() {
            Some((_, area)) => self.write_items(area, vec![(name.clone(), Some(value))]).await?,
            None => {
                // A cookie that exists keeps its domain, its path and its protection.
                let mut cookies = self.cookies().await?;
                if cookies.is_empty() {
                    let secure = name.starts_with("__Secure-") || name.starts_with("__Host-");
                    cookies.push(Cookie { secure, ..Cookie::for_host(name.clone(), String::new(), self.host.clone()) });
                }
                cookies.iter_mut().for_each(|cookie| cookie.value.clone_from(&value));
                self.write_cookies(&cookies).await?;
            }
        }
        action.say(Part::Did(format!("Set {} {}.", self.args.kind.unwrap_or_default().word(), quoted(name))));
        Ok(())
    }

    async fn clear(&self) -> Result<()> {
        let cookies =
            Vec::from_iter(self.cookies().await?.into_iter().map(|cookie| Cookie { expires: EXPIRED, ..cookie }));
        self.write_cookies(&cookies).await?;
        let mut count = 0;
        for (_, area) in self.areas() {
            let items = Vec::from_iter(self.items(area).await?.into_iter().map(|item| (item.name, None)));
            count += items.len();
            self.write_items(area, items).await?;
        }
        self.action.say(Part::Did(format!("Cleared cookies: {}, and stored items: {count}.", cookies.len())));
        Ok(())
    }

    async fn save(&self) -> Result<()> {
        let mut state = State { cookies: self.cookies().await?, ..State::default() };
        // Playwright wants one, and this is what the browser does without.
        state.cookies.iter_mut().for_each(|cookie| _ = cookie.same_site.get_or_insert("Lax".into()));
        if self.wants(StorageKind::Local) {
            let local_storage = self.items(StorageArea::Local).await?;
            state.origins.push(OriginState { origin: self.pass.frame().origin.clone(), local_storage });
        }
        let data = Base64::encode(format!("{:#}\n", serde_json::json!(state)));
        self.action.say(Part::PrivateFileToSave { path: self.args.path.clone().unwrap_or_default(), data });
        self.action.say(Part::Note(
            "The file holds real cookies, with which anyone can act as the person on this site. Only its owner can read \
             it. Keep it out of version control."
                .into(),
        ));
        Ok(())
    }

    async fn load(&self) -> Result<()> {
        let call = &self.action.call;
        let file = self.args.path.as_ref().and_then(|path| call.attachment(path));
        let (place, file) =
            file.ok_or_else(|| ErrorCode::Unsupported.with("files cannot be sent over this connection."))?;
        let mut bytes = file.data.decode().unwrap_or_default();
        for start in file.piece_starts() {
            bytes.extend(call.piece_of(place, start).await.decode().unwrap_or_default());
        }
        // The parser's own message could quote a value.
        let state: State =
            serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).map_err(|error| {
                ErrorCode::FileError.with(format!(
                    "{} is no Playwright storageState: see line {}.",
                    quoted(&file.name),
                    error.line()
                ))
            })?;
        let (all, now) = (state.cookies.len() + state.origins.len(), self.action.call.clock().now().as_secs_f64());
        let is_due = |cookie: &Cookie| {
            cookie.is_sent_to(&self.pass.frame().origin) && (cookie.expires < 0.0 || cookie.expires > now)
        };
        let cookies =
            Vec::from_iter(state.cookies.into_iter().filter(|it| self.wants(StorageKind::Cookie) && is_due(it)));
        let is_own = |it: &OriginState| {
            self.wants(StorageKind::Local) && it.origin.trim_end_matches('/') == self.pass.frame().origin
        };
        let origins = Vec::from_iter(state.origins.into_iter().filter(is_own));
        let left_out = all - cookies.len() - origins.len();
        let items =
            Vec::from_iter(origins.into_iter().flat_map(|it| it.local_storage).map(|it| (it.name, Some(it.value))));
        if cookies.is_empty() && items.is_empty() {
            let cause =
                format!("{} holds nothing for {} that has not expired.", quoted(&file.name), self.pass.frame().origin);
            return Err(ErrorCode::NotFound.with(cause).and("Navigate to the site that it was saved on."));
        }
        let did = format!(
            "Loaded cookies: {}, and stored items: {}. Reload the page to use them.",
            cookies.len(),
            items.len()
        );
        self.write_cookies(&cookies).await?;
        self.write_items(StorageArea::Local, items).await?;
        self.action.say(Part::Did(did));
        if left_out > 0 {
            self.action.say(Part::Note(format!("Left out, as expired or not for this site: {left_out}.")));
        }
        Ok(())
    }
}
