//! Each tool, declared once with its arguments and its traits. Agents pay for every quoted word here on every turn.
//! The doc comments are for people: they become `--help` and the reference.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{
    InDialog, Needs, PointerPath, Shows, Step, Traits,
    argument::{FieldValue, JsonOrText},
};
use crate::{
    Level, SitePattern, Target, TextPattern,
    keys::{Chords, Modifiers},
    limits,
};

/// The time allowed for each point of a path.
const PATH_STEP: Duration = Duration::from_millis(100);

choice!(TabsAction {
    List = "list", Open = "open", Close = "close", Show = "show", Release = "release", Request = "request", Use = "use"
});
choice!(SnapshotFilter { All = "all", Interactive = "interactive" });
choice!(SnapshotScope { Viewport = "viewport", Page = "page" });
choice!(ReadFormat { Markdown = "markdown", Text = "text", Html = "html", Csv = "csv", Json = "json" });
choice!(ReadScope { Main = "main", Page = "page" });
choice!(ImageFormat { Jpeg = "jpeg", Png = "png", Pdf = "pdf" });
choice!(Button { Left = "left", Right = "right", Middle = "middle" });
choice!(MouseAction { Hover = "hover", Drag = "drag", Scroll = "scroll", Down = "down", Move = "move", Up = "up" });
choice!(Direction { Down = "down", Up = "up", Left = "left", Right = "right" });
choice!(Subject { Console = "console", Network = "network", Downloads = "downloads", Element = "element" });
choice!(ColorScheme { Light = "light", Dark = "dark" });
choice!(RecordAction { Start = "start", Stop = "stop" });
choice!(RecordFormat { Flow = "flow", Gif = "gif", Playwright = "playwright" });
choice!(NetworkSpeed { Offline = "offline", Slow3g = "slow-3g", Slow4g = "slow-4g", Fast4g = "fast-4g" });
choice!(Media { Print = "print", ReducedMotion = "reduced-motion", ForcedColors = "forced-colors" });
choice!(AuditKind { Performance = "performance", Accessibility = "accessibility" });
choice!(StorageAction { List = "list", Set = "set", Clear = "clear", Save = "save", Load = "load" });
choice!(StorageKind { Cookie = "cookie", Local = "local", Session = "session" });
choice!(TeachAction { Start = "start", Follow = "follow", Finish = "finish" });
choice!(GifAction { Start = "start", Pause = "pause", Export = "export", Clear = "clear" });

record!(Field { target: Target = "", value: FieldValue = "" });
record!(WrittenStep { tool: String = "", args: Option<Map<String, Value>> = "", optional: bool = "" });

tools! {
    /// List, open and close the session's tabs, or ask for a tab or a site.
    ///
    /// - `list` shows the session's tabs, and `open` adds one in the background.
    /// - `close` closes a tab. A tab that you shared is given back instead.
    /// - `show` brings a tab to the front, and `release` gives it to you.
    /// - `request` asks you for the tab that you are looking at, or with `sites` for permission on those sites.
    /// - `use` chooses a browser when several are connected.
    Tabs("tabs", "Tabs", Act, Anything, "Your background tabs in the user's browser. open returns a snapshot; release hands a tab to the user; request asks for the tab they are viewing, or for sites; use picks a browser.") {
        /// What to do.
        action: Option<TabsAction> = "",
        /// The address to open.
        url: Option<String> = "",
        /// Open the tab in a private window, which needs "Allow in Incognito" in the extension's details.
        private: bool = "",
        /// Up to 50 site patterns to ask for in one prompt.
        sites: Option<Vec<SitePattern>> = "",
        /// The permission to ask for. The default is `act`.
        level: Option<Level> = "",
        /// The name of the browser to use.
        browser: Option<String> = "",
    } => |_| Traits::on_session(),
    /// Open an address, and show the page.
    ///
    /// It opens a tab if the session has none, and it recovers a tab that hangs or has crashed. If the call is
    /// cancelled or times out, the tab keeps the page that it had.
    Navigate("navigate", "Go to a page", Read, Anything, "Load a page and return its snapshot.") {
        /// An address, or `back`, `forward`, `reload` or `hard_reload`.
        url: String = "Or back, forward, reload, hard_reload",
        /// Save what is at the address to this path, which needs `act` permission.
        download: Option<String> = "Path to save the file to",
    } => |it| {
        let shows = if it.download.is_some() { Shows::Nothing } else { Shows::FirstSnapshot };
        Traits { needs: Needs::Tab, shows, ..Traits::changing().downloading(&it.download) }
    },
    /// Show the page as lines of text, with a ref for each control.
    Snapshot("snapshot", "Snapshot of the page", Read, Nothing, "The page as a tree with refs. A target is ref_12, button \"Save\", text=Label, css=#id, or row \"Mug\" >> button \"Delete\".") {
        /// `interactive` lists only controls and named groups.
        filter: Option<SnapshotFilter> = "",
        /// The default is `viewport`, or `page` with a target or the filter `interactive`.
        scope: Option<SnapshotScope> = "",
        /// Show only this element.
        target: Option<Target> = "",
        /// Show only this many levels.
        depth: Option<u32> = "",
        /// Cut the result at about this size. The default is 4,000.
        max_tokens: Option<u32> = "",
        /// Go on where a result was cut, even if the page has changed since. A tab remembers its last three.
        cursor: Option<String> = "",
    } => |it| Traits { cursor: it.cursor.as_deref(), ..Traits::reading().on(&it.target) },
    /// Search the whole page for a control or a text.
    ///
    /// It lists the 20 best matches with their refs. It allows for misspellings, for words such as "box" and
    /// "dropdown", and for a few English synonyms. The word "error" also finds alerts and invalid fields.
    Find("find", "Find on the page", Read, Nothing, "Best matches anywhere on the page by role, name or text, with refs.") {
        /// A few words, such as `search box`.
        query: String = "",
    } => |_| Traits::reading(),
    /// Give the content of a page or PDF as Markdown, text or HTML, or its rows as CSV or JSON.
    ///
    /// `json` gives one table, grid or run of like cards as an array of objects with the same keys: the target, or else
    /// the largest. `csv` gives every table. Both scroll through a list that draws or loads its rows as it scrolls, and
    /// scroll back. They stop at 20,000 rows or when time runs short, and then say that there is more.
    ///
    /// Reading needs `read` permission. Where the session may already act, an editor or terminal as the target is
    /// focused and selected, to get the lines that it does not draw.
    Read("read", "Read the page", Act, Harmlessly, "The content of a page or PDF for reading; tables, grids and lists of cards as csv or json.") {
        /// The default is `markdown`, or what the ending of `save` says.
        format: Option<ReadFormat> = "",
        /// `main`, the default, leaves out menus and the like. `page` gives all that is shown.
        scope: Option<ReadScope> = "",
        /// Read only this element.
        target: Option<Target> = "",
        /// Cut the result at about this size. The default is 8,000.
        max_tokens: Option<u32> = "",
        /// Go on where a result was cut.
        cursor: Option<String> = "",
        /// Write all of the content to this path.
        save: Option<String> = "Path",
        /// Add to the file in `save`, which must be a CSV, Markdown, text or HTML file.
        append: bool = "Add to the saved file",
    } => |it| {
        let has_rows = matches!(it.chosen_format(), Ok(ReadFormat::Csv | ReadFormat::Json)) && !it.append;
        let time = if has_rows { limits::LIST_TIME } else { limits::CALL_TIME };
        Traits { cursor: it.cursor.as_deref(), appends: it.append, time, ..Traits::reading().on(&it.target).saving(&it.save) }
    },
    /// Take a picture of the page, or save it as a PDF.
    ///
    /// A picture for a model fits 1,568 px a side and 1,568 tokens. A saved full page, target or region keeps the
    /// screen's resolution up to 16,384 px. Secrets, and frames of sites without permission, are left blank.
    ///
    /// `full_page` scrolls down the window or the page's main pane, waits up to 2 s for each screen to load, and
    /// scrolls back. It stops after 50 screens, when the page has grown by ten, or when time runs short, and then says
    /// that there is more. It does not scroll sideways or inside frames.
    ///
    /// `ocr` needs Tesseract on the agent's machine. `TABREINS_OCR_LANG=deu+eng` chooses languages other than English.
    Screenshot("screenshot", "Screenshot", Read, Harmlessly, "Picture of the viewport, a target, a region or the full page.") {
        /// Show only this element.
        target: Option<Target> = "",
        /// Show only x0,y0,x1,y1, in the pixels of the last screenshot.
        region: Option<[f64; 4]> = "x0,y0,x1,y1",
        /// Show the whole page.
        full_page: bool = "",
        /// Outline each control and label it with its ref.
        annotate: bool = "Draw refs",
        /// The default is `jpeg`, or what the ending of `save` says. A PDF needs `save`.
        format: Option<ImageFormat> = "",
        /// Give the text that is recognised in the picture.
        ocr: bool = "Return its text",
        /// Write the result to this path.
        save: Option<String> = "Path",
    } => |it| Traits::reading().on(&it.target).saving(&it.save),
    /// Click an element or a point, and say what changed.
    ///
    /// "Clicked" means that the element really got the click. If it vanished or was covered during the press, the
    /// result says that it got none. A click on an option of a drop-down chooses it.
    Click("click", "Click", Act, Anything, "Click and report what changed; no snapshot is needed after it.") {
        /// The element to click.
        target: Option<Target> = "",
        /// A point to click instead, as x,y in the last screenshot.
        at: Option<[f64; 2]> = "x,y in the last screenshot",
        /// The point to click, as x,y in CSS pixels from the target's top left corner.
        offset: Option<[f64; 2]> = "x,y within the target",
        /// The default is `left`.
        button: Option<Button> = "",
        /// 2 for a double click, 3 for a triple click.
        count: Option<u32> = "",
        /// Keys to hold, such as `mod+shift`.
        modifiers: Option<Modifiers> = "mod+shift",
        /// Save the file that the click downloads to this path.
        download: Option<String> = "Path to save the file to",
    } => |it| Traits::input().on(&it.target).downloading(&it.download),
    /// Set the fields of a form, and check that each kept its value.
    ///
    /// - A text field or editor has its whole text replaced. A terminal takes `keyboard` instead.
    /// - A checkbox, switch or radio button takes `true` or `false`.
    /// - A select, picker or radio group takes an option's label or value. "Paris" also finds "Paris, France" if
    ///   nothing else fits, and an empty value clears a picker.
    /// - A picker of several values or tags is set to exactly what a JSON array lists. A single value is added to it.
    /// - A box that makes suggestions picks one that matches whole. Otherwise it keeps the text, and the result lists
    ///   the suggestions.
    /// - A date or time takes the ISO form, such as `2026-03-31T14:30`, whatever format the page shows. A range is
    ///   `2026-03-31/2026-04-07`.
    /// - A slider takes a number, or a JSON array for several thumbs. A colour takes `#rrggbb`.
    ///
    /// A field that only reformats the value, as a phone field does, succeeds and says what it holds. One that loses
    /// part of it answers `rejected` and is put back as it was, where that can be done. The fields before it stay set.
    Fill("fill", "Fill in fields", Act, Anything, "Set text fields, editors, selects, comboboxes, checkboxes (true/false), radios, sliders, ISO dates. A JSON array sets a multi-select exactly. A value may hold {{secret:NAME}}.") {
        /// The fields to set, in order. A value may hold `{{secret:NAME}}`.
        fields: Vec<Field> = "",
        /// Then submit the form, unless the browser finds it invalid.
        submit: bool = "",
    } => |it| Traits { types: true, ..Traits::input().on(it.fields.iter().map(|field| &field.target)) },
    /// Type text, or press keys.
    ///
    /// Without a target, the keys go to the field that has the focus or was filled last. Characters that a US keyboard
    /// lacks arrive as from an input method. Typing that is cut short says how many characters arrived, unless they are
    /// secret.
    Keyboard("keyboard", "Keyboard", Act, Anything, "Type text or press keys.") {
        /// Up to 10,000 characters to type. It may hold `{{secret:NAME}}`.
        text: Option<String> = "",
        /// Keys to press instead, such as `mod+a Backspace`. `mod` is Command on macOS and Control elsewhere.
        keys: Option<Chords> = "mod+a Backspace; mod is ctrl, or cmd on macOS",
        /// Focus this element first.
        target: Option<Target> = "",
        /// Do it this many times, up to 100.
        repeat: Option<u32> = "",
        /// Give the text as one paste, without using the clipboard. It may then be longer.
        paste: bool = "Text at once",
        /// Hold each key down this long, for 30 s in all. A held key does not repeat.
        hold_ms: Option<u32> = "",
    } => |it| {
        let presses = it.keys.as_ref().map_or(0, |keys| keys.0.len() as u32).saturating_mul(it.repeat.unwrap_or(1));
        let pause = Duration::from_millis(it.hold_ms.unwrap_or_default().into()).saturating_mul(presses);
        Traits { types: true, pause, ..Traits::input().on(&it.target) }
    },
    /// Hover, scroll, drag, or hold a button down.
    ///
    /// - `hover` moves the pointer to the target.
    /// - `scroll` turns the wheel over the target, or else over an open dialog or the largest thing that scrolls. With
    ///   only a target, it brings that into view.
    /// - `drag` takes the target to `to`. In a list, the item takes the place of the one that it is dragged to. With
    ///   `hold_ms` and no end, it is a long press.
    /// - `down`, `move` and `up` drag in several calls, so that each result shows the page on the way. Clicks are
    ///   refused meanwhile. Stop and the end of the session let go without a click.
    Mouse("mouse", "Mouse", Act, Anything, "scroll with only a target scrolls to it. down holds the button until up.") {
        /// What to do.
        action: MouseAction = "",
        /// The element to act on.
        target: Option<Target> = "",
        /// A point instead, as x,y in the last screenshot.
        at: Option<[f64; 2]> = "",
        /// The element where a drag ends.
        to: Option<Target> = "",
        /// The point where a drag ends.
        to_at: Option<[f64; 2]> = "",
        /// A point as x,y in CSS pixels from the top left corner of the target, or in a drag of `to`.
        offset: Option<[f64; 2]> = "Within the target; in a drag, within to",
        /// Up to 1,000 points to drag through, as x0,y0,x1,y1 and so on.
        path: Option<PointerPath> = "x0,y0,x1,y1,... to drag through",
        /// How long a drag holds still before it moves. The default is 300, or up to 550 if the page waits for that.
        hold_ms: Option<u32> = "",
        /// The default is `left`.
        button: Option<Button> = "",
        /// Keys to hold, such as `mod+shift`.
        modifiers: Option<Modifiers> = "",
        /// Which way to scroll.
        direction: Option<Direction> = "",
        /// How many pixels to scroll. The default is most of a screen.
        amount: Option<f64> = "Pixels",
    } => |it| {
        let points = it.path.as_ref().map_or(0, |path| path.0.len() as u32);
        let pause = Duration::from_millis(it.hold_ms.unwrap_or_default().into()) + PATH_STEP * points;
        Traits { pause, ..Traits::input().on(it.target.iter().chain(&it.to)) }
    },
    /// Give files to a page.
    ///
    /// You are asked about each upload, unless the site has `full` permission.
    Upload("upload", "Upload files", MoveFiles, Anything, "Give files to a file input, chooser button or drop zone.") {
        /// A file input, a button that opens a file chooser, or a place to drop files.
        target: Target = "",
        /// The files to give.
        paths: Vec<String> = "",
    } => |it| Traits { types: true, shows: Shows::Changes, uploads: &it.paths, ..Traits::changing().on([&it.target]) },
    /// Answer an alert, confirm, prompt or beforeunload dialog.
    ///
    /// A dialog that the page draws itself takes `click` instead.
    Dialog("dialog", "Answer a dialog", Act, Anything, "Answer an alert, confirm, prompt or beforeunload.") {
        /// Whether to press OK or Cancel.
        accept: Option<bool> = "",
        /// The answer to a prompt.
        text: Option<String> = "",
    } => |_| Traits { in_dialog: InDialog::Answers, ..Traits::input() },
    /// Wait for the page to show something, or for the person to help.
    ///
    /// All the conditions that are given must hold. `text`, `gone` and `url` match any part and ignore case. Between
    /// slashes, they are regular expressions.
    Wait("wait", "Wait", Read, Harmlessly, "Wait for text, gone text, a target, a url (substring or /regex/) or ms.") {
        /// Wait for this text to appear.
        text: Option<TextPattern> = "",
        /// Wait for this text to go.
        gone: Option<TextPattern> = "",
        /// Wait for this element.
        target: Option<Target> = "",
        /// Wait for this address.
        url: Option<TextPattern> = "",
        /// Wait this long, up to 30,000. Beside a condition, it is the longest wait.
        ms: Option<u32> = "",
        /// Show the person the tab with this request, such as to sign in.
        ask: Option<String> = "Show the user this request, e.g. to sign in",
    } => |it| {
        let pause = Duration::from_millis(it.ms.unwrap_or_default().into());
        let waiting = Traits { acts: false, shows: Shows::Changes, pause, ..Traits::changing().on(&it.target) };
        // The person may be passing through any site.
        let handing_over = Traits { hands_over: true, acts: true, needs: Needs::LivePage, in_dialog: InDialog::Works, ..waiting.clone() };
        if it.ask.is_some() { handing_over } else { waiting }
    },
    /// Run JavaScript in the page, and give its value as JSON.
    ///
    /// It needs `full` permission. Elements come back as HTML, and a value is cut at 30,000 characters unless it is
    /// saved.
    Evaluate("evaluate", "Run JavaScript", RunScript, Anything, "Run JavaScript in the page; returns JSON. The target is `element`.") {
        /// An expression, a function or statements.
        script: String = "",
        /// The element that the script gets as `element`.
        target: Option<Target> = "",
        /// Write the value to this path. A string is written as it is.
        save: Option<String> = "Path",
    } => |it| Traits { turns_page: true, ..Traits::changing().on(&it.target).saving(&it.save) },
    /// Show the console, the requests or the downloads, or the details of an element.
    ///
    /// The logs begin with the first call on a tab. They say how many entries were dropped, and the last 100 errors
    /// outlast other lines.
    Inspect("inspect", "Logs and details", Read, Anything, "Logs of the tab, or an element's attributes, styles and box.") {
        /// What to show.
        what: Subject = "",
        /// Show only entries that hold this text, or match a regular expression between slashes.
        pattern: Option<TextPattern> = "",
        /// The element whose attributes, styles and box to show.
        target: Option<Target> = "",
        /// Show this request with its headers, and its bodies up to 12,000 characters. It needs `full` permission.
        id: Option<u32> = "One request, with bodies",
        /// How many entries to list. The default is 50.
        limit: Option<u32> = "",
        /// Empty the log afterwards.
        clear: bool = "",
        /// With `network`, write the requests to this path as a HAR file, which needs `full` permission.
        save: Option<String> = "HAR path",
    } => |it| {
        // The logs are kept outside the page.
        let in_dialog = if it.what == Subject::Element || it.id.is_some() { InDialog::Refused } else { InDialog::Works };
        Traits { needs: Needs::LivePage, in_dialog, ..Traits::looking().on(&it.target).saving(&it.save) }
    },
    /// Show the page as on another device, at another size or in dark mode.
    ///
    /// It emulates size, pixel ratio and touch, and keeps the browser's user agent.
    Viewport("viewport", "Emulate a device", Read, Harmlessly, "Emulate a device, size or color scheme.") {
        /// `iphone-se`, `iphone-14`, `iphone-14-pro-max`, `pixel-7`, `galaxy-s23`, `ipad-mini`, `ipad-pro-11`,
        /// `ipad-pro-12`, `laptop`, `desktop`, or `reset`.
        device: Option<String> = "iphone-14, ipad-mini, laptop, ... or reset",
        /// The width in CSS pixels.
        width: Option<u32> = "",
        /// The height in CSS pixels.
        height: Option<u32> = "",
        /// The scheme that the page is told to use.
        color_scheme: Option<ColorScheme> = "",
        /// Resize the real window instead. The session needs a window of its own, by the setting or with `--launch`. A
        /// headless popup that is resized gives no more screenshots.
        window: bool = "Resize your own window",
        /// The speed of the tab's network.
        network: Option<NetworkSpeed> = "",
        /// How many times slower the page's scripts run.
        cpu: Option<f64> = "Slow-down factor",
        /// A time zone, such as `Asia/Tokyo`.
        timezone: Option<String> = "Asia/Tokyo",
        /// A language and region, such as `de-DE`.
        locale: Option<String> = "de-DE",
        /// The place that the page is told, as latitude,longitude.
        geolocation: Option<[f64; 2]> = "lat,lon",
        /// Show the page as for a printer, or for one of two accessibility settings.
        media: Option<Media> = "",
    } => |_| Traits::changing(),
    /// Call a tool that the page offers through WebMCP.
    ///
    /// A snapshot lists the page's tools. A call needs `act` permission in the tool's frame, and always counts as risky.
    PageTool("page_tool", "Call the page's tool", Act, Anything, "Call a tool that the snapshot lists; without name, get their schemas.") {
        /// The tool to call. Without it, the result describes each tool and its arguments.
        name: Option<String> = "",
        /// The tool's arguments, as one object.
        args: Option<Map<String, Value>> = "",
    } => |it| if it.name.is_some() { Traits { time: limits::CALL_TIME, ..Traits::input() } } else { Traits::reading() },
    /// Answer the tab's matching requests in place of the server.
    ///
    /// It needs `full` permission, and lasts until it is cleared or the session ends.
    Mock("mock", "Mock requests", RunScript, Anything, "Answer the tab's matching requests yourself, until cleared.") {
        /// Answer requests whose address holds this text, or matches a regular expression between slashes.
        url: Option<TextPattern> = "Substring or /regex/",
        /// Answer only requests with this method.
        method: Option<String> = "",
        /// The status to answer with. The default is 200.
        status: Option<u32> = "",
        /// The body to answer with. Its content type is JSON, HTML or text, by how it looks.
        body: Option<JsonOrText> = "",
        /// The headers to answer with, as one object.
        headers: Option<Map<String, Value>> = "",
        /// Wait this long before answering.
        delay_ms: Option<u32> = "",
        /// Fail the request, as a broken network would.
        fail: bool = "Network error",
        /// Answer only this many requests.
        times: Option<u32> = "",
        /// Remove the mocks for `url`, or all of them.
        clear: bool = "",
    } => |_| Traits::changing(),
    /// Find what makes the page slow, or hard to use with assistive technology.
    ///
    /// `performance` gives LCP, CLS, INP, long tasks and render-blocking requests, and needs the debugger.
    /// `accessibility` runs axe-core in every frame that may be read. See [audits](audits.md).
    Audit("audit", "Audit the page", Read, Anything, "Performance or accessibility findings with refs, worst first.") {
        /// What to look for.
        what: AuditKind = "",
        /// Load the page again first.
        reload: bool = "",
        /// With `accessibility`, look only at this element.
        target: Option<Target> = "",
        /// Write the trace or the whole report to this path, as JSON.
        save: Option<String> = "Path",
    } => |it| {
        let traits = Traits { changes_page: it.reload, acts: it.reload, keeps_page_busy: true, ..Traits::looking() };
        Traits { time: limits::AUDIT_TIME, ..traits.on(&it.target).saving(&it.save) }
    },
    /// List, change, save or load the cookies and web storage of the tab's site.
    ///
    /// It needs `full` permission.
    Storage("storage", "Cookies and storage", RunScript, Anything, "Cookies and web storage of the tab's site. Files are Playwright's storageState.") {
        /// What to do. `list` hides the values.
        action: StorageAction = "",
        /// Only this kind.
        kind: Option<StorageKind> = "",
        /// The name of the cookie or item.
        name: Option<String> = "",
        /// The value to set.
        value: Option<JsonOrText> = "",
        /// The file to save to or load from.
        path: Option<String> = "File to save or load",
    } => |it| match it.action {
        StorageAction::List => Traits::reading(),
        StorageAction::Save => Traits::reading().saving(&it.path),
        StorageAction::Load => Traits { uploads: it.path.as_slice(), ..Traits::changing() },
        StorageAction::Set | StorageAction::Clear => Traits::changing(),
    },
    /// Save the session's actions as a flow to replay, a Playwright test or a GIF.
    ///
    /// A flow is always being recorded, so it needs no `start`. It holds up to 1,000 actions that succeeded, and can
    /// also be written as a Playwright test. A GIF holds up to 100 frames or 16 MB, at 960 px a side, and hides what screenshots hide.
    Record("record", "Record", Read, Anything, "Save this session's actions as a GIF, or as a replayable flow (which needs no start).") {
        /// `start` forgets what came before, and `stop` gives the recording.
        action: Option<RecordAction> = "",
        /// Without it, `start` begins both kinds.
        format: Option<RecordFormat> = "",
        /// Write the recording to this path.
        save: Option<String> = "Path",
        /// A text to show on each frame of a GIF.
        watermark: Option<String> = "",
    } => |it| Traits { save: it.save.as_deref(), ..Traits::on_session() },
    /// Run several tools in one call, stopping at the first error.
    ///
    /// Each step needs the permission that it would need alone. An `optional` step that fails is skipped, unless it
    /// answered `stopped`, `denied`, `needs_approval` or `interrupted`.
    Batch("batch", "Several steps", RunScript, Anything, "Run several tools in one call, stopping at the first error. repeat goes round until a target is gone or disabled.") {
        /// The calls to make, in order.
        steps: Vec<Step> = "",
        /// Run the steps up to this many times, 1,000 at most, until a target is gone or disabled.
        repeat: Option<u32> = "",
        /// Unless a step fails, show only the page's messages and dialogs at the end, and not its other changes.
        brief: bool = "At the end, show only the page's messages",
    } => |_| Traits { changes_page: true, acts: true, ..Traits::on_session() },
    /// Run JavaScript that calls the other tools.
    ///
    /// It runs in the `tabreins` process and not in a page, and each of its calls needs the permission that it would
    /// need alone. See [scripts](scripts.md).
    Code("code", "Run a script of tool calls", RunScript, Anything, "Run an async JavaScript body in which each tool is a function: await read({format:'json'}) gives {text, data}. Errors throw. Only console.log and the return value come back.") {
        /// The body of an async function.
        script: String = "",
        /// Write the returned value to this path.
        save: Option<String> = "Path",
    } => |it| Traits { changes_page: true, acts: true, save: it.save.as_deref(), time: limits::SCRIPT_TIME, ..Traits::on_session() },
    ;
    AwaitStop("await_stop", "Wait for Stop", Read, Nothing, "Answers only when the person stops the session.") {
    } => |_| Traits { time: limits::LONGEST_CALL, ..Traits::on_session() },
    Recognise("recognise", "Know an element again", Read, Nothing, "The target that now names a recorded element.") {
        target: Target = "",
        seen: Option<Vec<Map<String, Value>>> = "Its fingerprints",
        only_if_mistaken: bool = "Only if the target now names another element",
    } => |_| Traits::looking(),
    Teach("teach", "Record the person", Read, Anything, "Asks the person to show a task, and gives it as a flow.") {
        action: TeachAction = "",
        url: Option<String> = "Open this, in place of taking the tab in front",
        save: Option<String> = "Path",
    } => |it| {
        let time = if it.action == TeachAction::Follow { limits::LONGEST_CALL } else { limits::LIST_TIME };
        Traits { time, save: it.save.as_deref(), ..Traits::on_session() }
    },
    Outline("outline", "Outline", Read, Nothing, "The lines of a whole-page snapshot, as data.") {
        roles: Option<Vec<String>> = "Only these, and `limit` of each",
        depth: Option<u32> = "",
        limit: u32 = "",
    } => |_| Traits::reading(),
    Log("log", "Log", Read, Anything, "All of the tab's console or network log.") {
        what: Subject = "",
        clear: bool = "",
    } => |_| Traits { needs: Needs::LivePage, in_dialog: InDialog::Works, ..Traits::looking() },
    Picture("picture", "Picture", Read, Nothing, "The viewport at a given scale and quality.") {
        format: ImageFormat = "",
        quality: u32 = "",
        scale: f64 = "",
        annotate: bool = "",
        quiet_ms: Option<u32> = "First wait this long at most for the page to be quiet",
    } => |_| Traits::looking(),
    PointAt("point", "Element at a point", Read, Nothing, "The ref of the element at a point.") {
        at: [f64; 2] = "x,y in the last screenshot",
    } => |_| Traits::looking(),
    Selection("selection", "Selected text", Read, Nothing, "Text that the user selected, less what is hidden or secret.") {
        text: String = "",
    } => |_| Traits::reading(),
    ScrollTo("scrollto", "Scroll to", Read, Harmlessly, "Scroll the page to a position.") {
        x: Option<f64> = "",
        y: Option<f64> = "",
    } => |_| Traits { is_recorded: false, ..Traits::changing() },
    RecordGif("film", "Record a GIF", Read, Anything, "A GIF recording, step by step. Without `save`, an export is an image.") {
        action: GifAction = "",
        save: Option<String> = "Path",
        watermark: Option<String> = "",
        no_clicks: bool = "",
        no_drags: bool = "",
        no_labels: bool = "",
        no_progress: bool = "",
    } => |it| Traits { save: it.save.as_deref(), ..Traits::on_session() },

    Plan("plan", "Ask for sites", Read, Harmlessly, "Asks for sites, and shows the person what they are for.") {
        sites: Vec<SitePattern> = "",
        steps: Option<Vec<String>> = "",
    } => |_| Traits::on_session(),

    SavedPrompts("prompts", "Saved prompts", Read, Nothing, "The user's saved prompts.") {
        name: Option<String> = "Only this one",
    } => |_| Traits::on_session(),

    Pool("pool", "Pool of tabs", Read, Harmlessly, "This session's tabs, who holds the others, and who waits for one.") {
        queue: bool = "Join the queue if no tab is free",
    } => |_| Traits::on_session(),
}
