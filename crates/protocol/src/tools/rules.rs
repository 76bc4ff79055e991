//! What a tool's arguments must satisfy together, checked before any browser is asked.

use super::{
    AuditKind, Code, Evaluate, Keyboard, Mock, Mouse, MouseAction, ReadFormat, Storage, StorageAction, StorageKind,
    Subject, ToolArgs, Viewport, argument::invalid,
};
use crate::{ErrorCode, ToolError, limits};

pub(super) fn check(args: &ToolArgs) -> Result<(), ToolError> {
    match args {
        ToolArgs::Click(click) => {
            exactly_one(&[("target", click.target.is_some()), ("at", click.at.is_some())])?;
            needs(("offset", click.offset.is_some()), ("target", click.target.is_some()))?;
            within("count", click.count, 1, 3)
        }
        ToolArgs::Fill(fill) => at_least_one(&[("fields", !fill.fields.is_empty())]),
        ToolArgs::Keyboard(keyboard) => check_keyboard(keyboard),
        ToolArgs::Mouse(mouse) => check_mouse(mouse),
        ToolArgs::Read(read) if read.append && read.save.is_none() => {
            Err(invalid("`append` needs the file in `save`."))
        }
        ToolArgs::Read(read) if read.append && read.chosen_format() == Ok(ReadFormat::Json) => {
            Err(invalid("JSON cannot be added to a file. Append as `csv`, or collect the pages with `code`."))
        }
        ToolArgs::Read(read) => at_most_one(&[("cursor", read.cursor.is_some()), ("save", read.save.is_some())]),
        ToolArgs::Screenshot(shot) => at_most_one(&[
            ("target", shot.target.is_some()),
            ("region", shot.region.is_some()),
            ("full_page", shot.full_page),
        ]),
        ToolArgs::Upload(upload) => at_least_one(&[("paths", !upload.paths.is_empty())]),
        ToolArgs::Wait(wait) => {
            at_least_one(&[
                ("text", wait.text.is_some()),
                ("gone", wait.gone.is_some()),
                ("target", wait.target.is_some()),
                ("url", wait.url.is_some()),
                ("ms", wait.ms.is_some()),
                ("ask", wait.ask.is_some()),
            ])?;
            within("ms", wait.ms, 0, limits::WAIT_MS)
        }
        ToolArgs::Audit(audit) if audit.what == AuditKind::Performance && audit.target.is_some() => {
            Err(invalid("`target` goes with `accessibility`. Timings are those of the whole page."))
        }
        ToolArgs::Evaluate(Evaluate { script, .. }) | ToolArgs::Code(Code { script, .. })
            if script.len() > limits::SCRIPT_BYTES =>
        {
            Err(ErrorCode::TooLarge.with("a script may be 1 MB at most. Split it."))
        }
        ToolArgs::Inspect(inspect)
            if inspect.save.is_some() && (inspect.what != Subject::Network || inspect.id.is_some()) =>
        {
            Err(invalid("`save` writes the network log. Give `what: network`, and no `id`."))
        }
        ToolArgs::Inspect(inspect) if inspect.what == Subject::Element => {
            at_least_one(&[("target", inspect.target.is_some())])
        }
        // The prompt refuses these too, but this way the agent hears of it and the person is not troubled.
        // The worker does without the list. The prompt checks again.
        #[cfg(all(feature = "public-suffix", not(target_family = "wasm")))]
        ToolArgs::Tabs(tabs) => {
            tabs.sites.iter().flatten().try_for_each(|site| site.clone().with_one_owner().map(drop))
        }
        #[cfg(all(feature = "public-suffix", not(target_family = "wasm")))]
        ToolArgs::Plan(plan) => plan.sites.iter().try_for_each(|site| site.clone().with_one_owner().map(drop)),
        ToolArgs::Mock(mock) => check_mock(mock),
        ToolArgs::Storage(storage) => check_storage(storage),
        ToolArgs::Viewport(viewport) => check_viewport(viewport),
        ToolArgs::Batch(batch) if batch.steps.len() > limits::BATCH_STEPS => Err(ErrorCode::TooLarge.with(format!(
            "a batch holds at most {} steps, not {}. Split it.",
            limits::BATCH_STEPS,
            batch.steps.len()
        ))),
        ToolArgs::Batch(batch) if batch.steps.iter().any(|step| matches!(step.request.args, ToolArgs::Code(_))) => {
            Err(invalid("a batch cannot hold `code`. Make the other steps calls of the script."))
        }
        ToolArgs::Batch(batch) => {
            at_least_one(&[("steps", !batch.steps.is_empty())])?;
            within("repeat", batch.repeat, 1, limits::BATCH_ROUNDS)
        }
        _ => Ok(()),
    }
}

fn check_mouse(mouse: &Mouse) -> Result<(), ToolError> {
    let from = [("target", mouse.target.is_some()), ("at", mouse.at.is_some())];
    if mouse.amount.is_some_and(|amount| amount <= 0.0) {
        return Err(invalid("`amount` must be above 0. Use `direction` to go the other way."));
    }
    let to = [("to", mouse.to.is_some()), ("to_at", mouse.to_at.is_some())];
    let (path, hold, offset) =
        (("path", mouse.path.is_some()), ("hold_ms", mouse.hold_ms.is_some()), ("offset", mouse.offset.is_some()));
    if let Some((name, _)) = [path, hold].into_iter().find(|(_, given)| *given && mouse.action != MouseAction::Drag) {
        return Err(invalid(format!("`{name}` goes with `drag`, not with `{}`.", mouse.action.word())));
    }
    let anywhere = [from, to].concat();
    let on_element = needs(offset, ("target", from[0].1 || to[0].1));
    match mouse.action {
        MouseAction::Hover => exactly_one(&from).and(needs(offset, from[0])),
        MouseAction::Scroll | MouseAction::Down => at_most_one(&from).and(needs(offset, from[0])),
        MouseAction::Move => at_most_one(&anywhere).and(at_least_one(&anywhere)).and(on_element),
        MouseAction::Up => at_most_one(&anywhere).and(on_element),
        MouseAction::Drag => {
            at_most_one(&from).and(at_most_one(&to))?;
            at_least_one(&[from[0], from[1], path])?;
            let places = anywhere.iter().filter(|(_, given)| *given).count();
            let places = places + mouse.path.as_ref().map_or(0, |path| path.0.len());
            // With `hold_ms`, a drag that goes nowhere is a long press.
            if places < 2 && !hold.1 {
                return Err(invalid("give `to` or `to_at`, or a `path` that leads somewhere."));
            }
            within("hold_ms", mouse.hold_ms, 0, limits::WAIT_MS)?;
            needs(offset, if places < 2 { from[0] } else { to[0] })
        }
    }
}

fn check_keyboard(keyboard: &Keyboard) -> Result<(), ToolError> {
    exactly_one(&[("text", keyboard.text.is_some()), ("keys", keyboard.keys.is_some())])?;
    within("repeat", keyboard.repeat, 1, limits::KEY_REPEATS)?;
    let presses =
        keyboard.keys.as_ref().map_or(0, |keys| keys.0.len() as u64) * u64::from(keyboard.repeat.unwrap_or(1));
    match keyboard.hold_ms {
        _ if keyboard.paste && keyboard.text.is_none() => Err(invalid("`paste` goes with `text`, not with `keys`.")),
        Some(_) if keyboard.keys.is_none() => Err(invalid("`hold_ms` goes with `keys`, not with `text`.")),
        Some(each) if presses * u64::from(each) > limits::WAIT_MS.into() => {
            Err(invalid(format!("`hold_ms` may come to {} ms for all the keys of a call. Split it.", limits::WAIT_MS)))
        }
        _ => Ok(()),
    }
}

fn check_viewport(viewport: &Viewport) -> Result<(), ToolError> {
    let (device, width) = (("device", viewport.device.is_some()), ("width", viewport.width.is_some()));
    if viewport.width.is_some() != viewport.height.is_some() {
        return Err(invalid("give `width` and `height` together."));
    }
    let Viewport { network, cpu, timezone, locale, geolocation, media, .. } = viewport;
    let conditions = [
        network.is_some(),
        cpu.is_some(),
        timezone.is_some(),
        locale.is_some(),
        geolocation.is_some(),
        media.is_some(),
    ];
    if !conditions.contains(&true) {
        at_least_one(&[device, width, ("color_scheme", viewport.color_scheme.is_some())])?;
    } else if cpu.is_some_and(|factor| !(1.0..=100.0).contains(&factor)) {
        return Err(invalid("`cpu` must be from 1, which is full speed, to 100."));
    } else if geolocation.is_some_and(|[latitude, longitude]| latitude.abs() > 90.0 || longitude.abs() > 180.0) {
        return Err(invalid("`geolocation` is a latitude from -90 to 90, and then a longitude from -180 to 180."));
    }
    at_most_one(&[device, width])?;
    within("width", viewport.width, 1, limits::VIEWPORT_PIXELS)?;
    within("height", viewport.height, 1, limits::VIEWPORT_PIXELS)
}

fn check_mock(mock: &Mock) -> Result<(), ToolError> {
    let answers = mock.status.is_some() || mock.body.is_some() || mock.headers.is_some();
    let is_token =
        |name: &str| !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.".contains(&it));
    let is_unfit = |(name, value): &(&String, &serde_json::Value)| {
        !is_token(name.trim())
            || value.as_str().map_or(value.is_object() || value.is_array(), |it| it.contains(char::is_control))
    };
    if let Some((name, _)) = mock.headers.iter().flatten().find(is_unfit) {
        return Err(invalid(format!("the header {name:?} must have a plain name, and one line of text as its value.")));
    } else if mock.fail && answers || mock.clear && (answers || mock.fail) {
        return Err(invalid("give only one of an answer, `fail` and `clear`."));
    }
    at_least_one(&[("url", mock.url.is_some()), ("clear", mock.clear)])?;
    within("status", mock.status, 200, 599)?;
    within("delay_ms", mock.delay_ms, 0, 120_000)?;
    within("times", mock.times, 1, u32::MAX)
}

fn check_storage(storage: &Storage) -> Result<(), ToolError> {
    let (name, value, path) =
        (("name", storage.name.is_some()), ("value", storage.value.is_some()), ("path", storage.path.is_some()));
    let (needed, refused) = match storage.action {
        StorageAction::List | StorageAction::Clear => (vec![], vec![value, path]),
        StorageAction::Set => (vec![("kind", storage.kind.is_some()), name, value], vec![path]),
        StorageAction::Save | StorageAction::Load if storage.kind == Some(StorageKind::Session) => {
            return Err(invalid("Playwright's storageState has no place for session storage."));
        }
        StorageAction::Save | StorageAction::Load => (vec![path], vec![name, value]),
    };
    needed.into_iter().try_for_each(|needed| needs((storage.action.word(), true), needed))?;
    let given = refused.into_iter().find(|(_, is_given)| *is_given);
    given.map_or(Ok(()), |(name, _)| Err(invalid(format!("`{name}` does not go with `{}`.", storage.action.word()))))
}

type GivenArgs<'a> = (&'a str, bool);

fn needs((name, is_given): GivenArgs, (other, other_is_given): GivenArgs) -> Result<(), ToolError> {
    if is_given && !other_is_given { Err(invalid(format!("`{name}` needs `{other}`."))) } else { Ok(()) }
}

fn exactly_one(choices: &[GivenArgs]) -> Result<(), ToolError> {
    at_least_one(choices).and(at_most_one(choices))
}

fn at_least_one(choices: &[GivenArgs]) -> Result<(), ToolError> {
    if choices.iter().any(|(_, given)| *given) {
        return Ok(());
    }
    let names: Vec<_> = choices.iter().map(|(name, _)| format!("`{name}`")).collect();
    Err(invalid(format!("give {}.", names.join(" or "))))
}

fn at_most_one(choices: &[GivenArgs]) -> Result<(), ToolError> {
    let given: Vec<_> = choices.iter().filter(|(_, given)| *given).map(|(name, _)| format!("`{name}`")).collect();
    if given.len() > 1 { Err(invalid(format!("give only one of {}.", given.join(" and ")))) } else { Ok(()) }
}

fn within(name: &str, value: Option<u32>, least: u32, most: u32) -> Result<(), ToolError> {
    match value.filter(|value| !(least..=most).contains(value)) {
        Some(value) => Err(invalid(format!("`{name}` must be from {least} to {most}, not {value}."))),
        None => Ok(()),
    }
}
