//! A recording as a test for `@playwright/test`.

mod locator;

use locator::{literal, locator, pattern, seen, text};
use serde_json::{Value, json};
use tabreins_conversion::Converted;
use tabreins_protocol::{
    Request, ToolArgs,
    flow::RecordedStep,
    keys::{Chord, Modifiers},
    tools::{Click, Evaluate, Keyboard, Mock, Mouse, MouseAction, Viewport, Wait, truth},
};

/// Each is written only if a step uses it.
const HELPERS: [(&str, &str); 4] = [
    (
        "given(",
        "function given(name) {\n  if (process.env[name] === undefined) throw new Error(`Set ${name} in the environment.`);\n  return process.env[name];\n}",
    ),
    (
        "containing(",
        r#"const containing = (text) => new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "i");"#,
    ),
    (
        "choose(",
        "async function choose(select, wanted) {\n  const options = await select.locator(\"option\").evaluateAll((all) => all.map(({ label, value }) => [label, value]));\n  const isIt = (text) => (option) => option.some((it) => it.trim().toLowerCase() === text.trim().toLowerCase());\n  await select.selectOption(wanted.map((text) => options.find(isIt(text))?.[1] ?? text));\n}",
    ),
    (
        "pick(",
        "async function pick(page, field, wanted) {\n  await field.click();\n  for (const name of wanted) {\n    await page.keyboard.type(name);\n    await page.getByRole(\"option\", { name }).first().click();\n  }\n}",
    ),
];

pub fn test_of(steps: &[RecordedStep]) -> Converted {
    let (mut lines, mut notes, mut tab, mut acted_at) = (Vec::<String>::new(), Vec::new(), 1, 0);
    if steps.iter().any(|step| step.tab > 1) {
        lines.push("const tabs = [page];\npage.context().on(\"page\", (opened) => tabs.push(opened));".into());
    }
    for (number, step) in (1..).zip(steps) {
        let opens = step.tool == "tabs" && step.args["action"] == "open";
        if std::mem::replace(&mut tab, step.tab) != step.tab && !opens {
            lines.push(format!(
                "await expect.poll(() => tabs.length).toBeGreaterThanOrEqual({tab});\npage = tabs[{}];",
                tab - 1
            ));
        }
        let statement = Request::parse(&step.tool, step.args.clone().into())
            .ok()
            .and_then(|request| statement(step, &request.args));
        match statement {
            // Playwright must know the answer before the dialog opens.
            Some(statement) if step.tool == "dialog" => lines.insert(acted_at, statement),
            Some(statement) => {
                acted_at = lines.len();
                lines.push(if step.optional {
                    format!("try {{\n  {}\n}} catch {{}}", statement.replace('\n', "\n  "))
                } else {
                    statement
                });
            }
            None => {
                lines.push(format!(
                    "throw new Error({});",
                    literal(&format!("Write this step by hand: {} {}", step.tool, json!(step.args)))
                ));
                notes.push(format!(
                    "Step {number} ({}) has no like in Playwright. The test fails there until it is written by hand.",
                    step.tool
                ));
            }
        }
    }
    // The last action's requests must leave before the browser closes.
    lines.push("await page.waitForTimeout(500).catch(() => {});".into());
    let body = lines.join("\n").replace('\n', "\n  ");
    let helpers: String =
        HELPERS.iter().filter(|(name, _)| body.contains(name)).map(|(_, code)| format!("{code}\n\n")).collect();
    let text = format!(
        "import {{ expect, test }} from \"@playwright/test\";\n\n{helpers}test(\"the recorded session\", async ({{ page }}) => {{\n  {body}\n}});\n"
    );
    Converted { text, notes, ..Converted::default() }
}

fn statement(step: &RecordedStep, args: &ToolArgs) -> Option<String> {
    let written = |name: &str| step.args.get(name).and_then(Value::as_str);
    let target = written("target").map(|target| locator(step, target));
    Some(match args {
        ToolArgs::Navigate(navigate) if navigate.download.is_none() => navigation(&navigate.url),
        ToolArgs::Tabs(tabs) => match &tabs.url {
            Some(url) => format!("page = await page.context().newPage();\n{}", navigation(url)),
            None => "await page.close();".into(),
        },
        ToolArgs::Click(click) => clicking(click, target),
        ToolArgs::Fill(fill) => {
            let fields = step.args["fields"]
                .as_array()?
                .iter()
                .map(|field| Some((field["target"].as_str()?, field["value"].as_str()?)));
            let fields: Vec<_> = fields.collect::<Option<_>>()?;
            let mut lines = Vec::from_iter(fields.iter().map(|(target, value)| setting(step, target, value)));
            let (last, _) = fields.last()?;
            let is_line = seen(step, last).is_some_and(|it| {
                it.markup.as_ref().is_some_and(|it| it.tag == "input")
                    && it.role.ends_with("box")
                    && it.role != "checkbox"
            });
            lines.extend(fill.submit.then(|| match is_line {
                true => format!("await {}.press(\"Enter\");", locator(step, last)),
                false => format!("await {}.evaluate(({{ form }}) => form.requestSubmit(form.querySelector(\"[type=submit], button:not([type])\")));", locator(step, last)),
            }));
            lines.join("\n")
        }
        ToolArgs::Keyboard(keyboard) => typing(keyboard, target),
        ToolArgs::Mouse(mouse) => pointing(mouse, target, written("to").map(|to| locator(step, to)))?,
        ToolArgs::Upload(upload) => match seen(step, written("target")?).and_then(|seen| seen.markup.as_ref()) {
            Some(markup) if markup.tag == "input" => {
                format!("await {}.setInputFiles({});", target?, json!(upload.paths))
            }
            _ => format!(
                "await Promise.all([page.waitForEvent(\"filechooser\").then((it) => it.setFiles({})), {}.click()]);",
                json!(upload.paths),
                target?
            ),
        },
        ToolArgs::Dialog(dialog) if dialog.accept == Some(false) => {
            "page.once(\"dialog\", (dialog) => dialog.dismiss());".into()
        }
        ToolArgs::Dialog(dialog) => format!(
            "page.once(\"dialog\", (dialog) => dialog.accept({}));",
            dialog.text.as_deref().map(text).unwrap_or_default()
        ),
        ToolArgs::Wait(wait @ Wait { ask: None, .. }) => waiting(step, wait, target),
        ToolArgs::Evaluate(Evaluate { script, .. }) => {
            let run = "async (element, script) => { const made = (body) => new (async () => {}).constructor(\"element\", body); let run; try { run = made(`return (${script}\\n)`); } catch { run = made(script); } const value = await run(element); if (typeof value === \"function\") await value(element); }";
            format!("await {}.evaluate({run}, {});", target.unwrap_or("page.locator(\":root\")".into()), text(script))
        }
        ToolArgs::Viewport(Viewport { width: Some(width), height: Some(height), .. }) if step.args.len() == 2 => {
            format!("await page.setViewportSize({{ width: {width}, height: {height} }});")
        }
        ToolArgs::Viewport(Viewport { color_scheme: Some(scheme), .. }) if step.args.len() == 1 => {
            format!("await page.emulateMedia({{ colorScheme: {} }});", literal(scheme.word()))
        }
        ToolArgs::Mock(mock) => routing(mock, written("url"))?,
        ToolArgs::Screenshot(shot) if !shot.ocr && !written("save")?.ends_with(".pdf") => {
            format!(
                "await {}.screenshot({});",
                target.unwrap_or("page".into()),
                json!({"path": shot.save, "fullPage": shot.full_page})
            )
        }
        _ if !args.traits().changes_page => format!("// Left out: {}, which only saved a file.", step.tool),
        _ => return None,
    })
}

fn navigation(url: &str) -> String {
    let is_local = ["localhost", "127.", "[::1]"]
        .iter()
        .any(|host| url.split(['/', ':']).next().is_some_and(|it| it.starts_with(host) || it.ends_with(".localhost")));
    match url.trim().to_lowercase().as_str() {
        "back" => "await page.goBack();".into(),
        "forward" => "await page.goForward();".into(),
        "reload" | "hard_reload" => "await page.reload();".into(),
        _ if url.contains("://") || url.starts_with("about:") => format!("await page.goto({});", text(url.trim())),
        _ => format!(
            "await page.goto({});",
            text(&format!("{}://{}", if is_local { "http" } else { "https" }, url.trim()))
        ),
    }
}

fn names_of(Modifiers { ctrl, alt, shift, meta, primary }: Modifiers) -> Vec<&'static str> {
    let all = [(primary, "ControlOrMeta"), (ctrl, "Control"), (alt, "Alt"), (meta, "Meta"), (shift, "Shift")];
    all.into_iter().filter(|(is_held, _)| *is_held).map(|(_, name)| name).collect()
}

/// Without the members that have no value.
fn options(mut members: Value) -> String {
    members.as_object_mut().into_iter().for_each(|members| members.retain(|_, value| !value.is_null()));
    if members == json!({}) { String::new() } else { members.to_string() }
}

fn position(offset: Option<[f64; 2]>) -> Option<Value> {
    offset.map(|[x, y]| json!({"x": x, "y": y}))
}

fn clicking(click: &Click, target: Option<String>) -> String {
    let (button, modifiers) = (click.button.map(|it| it.word()), click.modifiers.map(names_of));
    let how = options(
        json!({"button": button, "clickCount": click.count, "modifiers": modifiers, "position": position(click.offset)}),
    );
    let [x, y] = click.at.unwrap_or_default();
    let clicking =
        target.map_or_else(|| format!("page.mouse.click({x}, {y}, {how})"), |target| format!("{target}.click({how})"));
    match click.download {
        Some(_) => format!("await Promise.all([page.waitForEvent(\"download\"), {clicking}]);"),
        None => format!("await {clicking};"),
    }
}

fn setting(step: &RecordedStep, target: &str, value: &str) -> String {
    let (field, seen) = (locator(step, target), seen(step, target));
    let (role, tag) = (seen.map_or("", |it| &it.role), seen.and_then(|it| it.markup.as_ref()).map_or("", |it| &it.tag));
    let several = serde_json::from_str::<Vec<String>>(value)
        .map_or_else(|_| format!("[{}]", text(value)), |all| json!(all).to_string());
    match (role, tag) {
        (_, "select") => format!("await choose({field}, {several});"),
        ("checkbox" | "radio" | "switch", _) => format!("await {field}.setChecked({});", truth(value).unwrap_or(true)),
        ("radiogroup" | "group", _) => {
            format!("await {field}.getByRole(\"radio\", {{ name: {} }}).check();", text(value))
        }
        ("combobox" | "listbox", _) => format!("await pick(page, {field}, {several});"),
        _ => format!("await {field}.fill({});", text(value)),
    }
}

fn typing(keyboard: &Keyboard, target: Option<String>) -> String {
    let press = |Chord { modifiers, key }: &Chord| {
        let name = [names_of(*modifiers), vec![if key.key == " " { "Space" } else { &key.key }]].concat().join("+");
        format!("await page.keyboard.press({});", literal(&name))
    };
    let mut once = Vec::from_iter(keyboard.keys.iter().flat_map(|keys| &keys.0).map(press));
    once.extend(keyboard.text.iter().map(|it| {
        format!("await page.keyboard.{}({});", if keyboard.paste { "insertText" } else { "type" }, text(it))
    }));
    let all = match keyboard.repeat {
        Some(times @ 2..) => format!("for (let round = 0; round < {times}; round++) {{\n  {}\n}}", once.join("\n  ")),
        _ => once.join("\n"),
    };
    target.map(|target| format!("await {target}.focus();\n")).unwrap_or_default() + &all
}

fn pointing(mouse: &Mouse, target: Option<String>, to: Option<String>) -> Option<String> {
    let amount = mouse.amount.unwrap_or(600.0);
    Some(match (mouse.action, target, to) {
        (MouseAction::Hover, Some(target), _) => {
            format!("await {target}.hover({});", options(json!({"position": position(mouse.offset)})))
        }
        (MouseAction::Drag, Some(target), Some(to)) if mouse.path.is_none() => {
            format!(
                "await {target}.dragTo({to}, {});",
                options(json!({"targetPosition": position(mouse.offset), "steps": 10}))
            )
        }
        (MouseAction::Scroll, Some(target), _) if mouse.direction.is_none() => {
            format!("await {target}.scrollIntoViewIfNeeded();")
        }
        (MouseAction::Scroll, target, _) => {
            let [right, down] = match mouse.direction.unwrap_or_default().word() {
                "up" => [0.0, -amount],
                "left" => [-amount, 0.0],
                "right" => [amount, 0.0],
                _ => [0.0, amount],
            };
            format!(
                "{}await page.mouse.wheel({right}, {down});",
                target.map(|it| format!("await {it}.hover();\n")).unwrap_or_default()
            )
        }
        _ => return None,
    })
}

fn waiting(step: &RecordedStep, wait: &Wait, target: Option<String>) -> String {
    let written =
        |name: &str| step.args.get(name).map(|it| pattern(&it.as_str().map_or_else(|| it.to_string(), str::to_owned)));
    let checks = [
        written("url").map(|url| format!("await expect(page).toHaveURL({url});")),
        written("text").map(|text| {
            format!("await expect(page.locator(\"body\")).toContainText({text}, {{ useInnerText: true }});")
        }),
        written("gone").map(|text| {
            format!("await expect(page.locator(\"body\")).not.toContainText({text}, {{ useInnerText: true }});")
        }),
        target.map(|target| format!("await expect({target}.first()).toBeVisible();")),
    ];
    let checks = Vec::from_iter(checks.into_iter().flatten());
    if checks.is_empty() {
        format!("await page.waitForTimeout({});", wait.ms.unwrap_or_default())
    } else {
        checks.join("\n")
    }
}

fn routing(mock: &Mock, url: Option<&str>) -> Option<String> {
    if mock.clear {
        return Some(
            url.map_or("await page.unrouteAll();".into(), |url| format!("await page.unroute({});", pattern(url))),
        );
    }
    let mut lines = Vec::from_iter(mock.method.iter().map(|it| {
        format!("if (route.request().method() !== {}) return route.fallback();", literal(&it.trim().to_uppercase()))
    }));
    lines.extend(mock.delay_ms.map(|ms| format!("await new Promise((done) => setTimeout(done, {ms}));")));
    let body = mock.body.as_ref().map(|body| body.0.as_str());
    let is_json = body.is_some_and(|body| serde_json::from_str::<Value>(body).is_ok()) && mock.headers.is_none();
    let answer = json!({"status": mock.status, "headers": mock.headers, "contentType": is_json.then_some("application/json"), "body": body});
    lines.push(if mock.fail {
        "await route.abort();".into()
    } else {
        format!("await route.fulfill({});", options(answer))
    });
    let times = mock.times.map(|times| format!(", {{ times: {times} }}")).unwrap_or_default();
    Some(format!("await page.route({}, async (route) => {{\n  {}\n}}{times});", pattern(url?), lines.join("\n  ")))
}
