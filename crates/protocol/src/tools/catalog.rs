//! Each tool, declared once with its arguments and its traits. Agents pay for every quoted word here on every turn.

use std::time::Duration;

use serde_json::{Map, Value};

use super::{InDialog, Needs, PointerPath, Shows, Step, Traits, argument::FieldValue};
use crate::{
    Level, SitePattern, Target, TextPattern,
    keys::{Chords, Modifiers},
};

/// The time allowed for each point of a path.
const PATH_STEP: Duration = Duration::from_millis(100);

choice!(TabsAction {
    List = "list", Open = "open", Close = "close", Show = "show", Release = "release", Request = "request", Use = "use"
});
choice!(SnapshotFilter { All = "all", Interactive = "interactive" });
choice!(SnapshotScope { Viewport = "viewport", Page = "page" });
choice!(ReadFormat { Markdown = "markdown", Text = "text", Html = "html", Csv = "csv" });
choice!(ReadScope { Main = "main", Page = "page" });
choice!(ImageFormat { Jpeg = "jpeg", Png = "png", Pdf = "pdf" });
choice!(Button { Left = "left", Right = "right", Middle = "middle" });
choice!(MouseAction { Hover = "hover", Drag = "drag", Scroll = "scroll", Down = "down", Move = "move", Up = "up" });
choice!(Direction { Down = "down", Up = "up", Left = "left", Right = "right" });
choice!(Subject { Console = "console", Network = "network", Downloads = "downloads", Element = "element" });
choice!(ColorScheme { Light = "light", Dark = "dark" });
choice!(RecordAction { Start = "start", Stop = "stop" });
choice!(RecordFormat { Flow = "flow", Gif = "gif" });
choice!(GifAction { Start = "start", Pause = "pause", Export = "export", Clear = "clear" });

record!(Field { target: Target = "", value: FieldValue = "" });
record!(WrittenStep { tool: String = "", args: Option<Map<String, Value>> = "", optional: bool = "" });

tools! {
    Tabs("tabs", "Tabs", Act, Anything, "Your background tabs in the user's browser. open returns a snapshot; release hands a tab to the user; request asks for the tab they are viewing, or for sites; use picks a browser.") {
        action: Option<TabsAction> = "",
        url: Option<String> = "",
        private: bool = "",
        sites: Option<Vec<SitePattern>> = "",
        level: Option<Level> = "",
        browser: Option<String> = "",
    } => |_| Traits::on_session(),
    Navigate("navigate", "Go to a page", Read, Anything, "Load a page and return its snapshot.") {
        url: String = "Or back, forward, reload, hard_reload",
        download: Option<String> = "Path to save the file to",
    } => |it| {
        let shows = if it.download.is_some() { Shows::Nothing } else { Shows::FirstSnapshot };
        Traits { needs: Needs::Tab, shows, ..Traits::changing().downloading(&it.download) }
    },
    Snapshot("snapshot", "Snapshot of the page", Read, Nothing, "The page as a tree with refs. A target is ref_12, button \"Save\", text=Label, css=#id, or row \"Mug\" >> button \"Delete\".") {
        filter: Option<SnapshotFilter> = "",
        scope: Option<SnapshotScope> = "",
        target: Option<Target> = "",
        depth: Option<u32> = "",
        max_tokens: Option<u32> = "",
        cursor: Option<String> = "",
    } => |it| Traits { cursor: it.cursor.as_deref(), ..Traits::reading().on(&it.target) },
    Find("find", "Find on the page", Read, Nothing, "Best matches anywhere on the page by role, name or text, with refs.") {
        query: String = "",
    } => |_| Traits::reading(),
    Read("read", "Read the page", Act, Harmlessly, "The content of a page or PDF for reading; tables as csv.") {
        format: Option<ReadFormat> = "",
        scope: Option<ReadScope> = "",
        target: Option<Target> = "",
        max_tokens: Option<u32> = "",
        cursor: Option<String> = "",
        save: Option<String> = "Path",
        append: bool = "Add to the saved file",
    } => |it| {
        Traits { cursor: it.cursor.as_deref(), appends: it.append, ..Traits::reading().on(&it.target).saving(&it.save) }
    },
    Screenshot("screenshot", "Screenshot", Read, Harmlessly, "Picture of the viewport, a target, a region or the full page.") {
        target: Option<Target> = "",
        region: Option<[f64; 4]> = "x0,y0,x1,y1",
        full_page: bool = "",
        annotate: bool = "Draw refs",
        format: Option<ImageFormat> = "",
        ocr: bool = "Return its text",
        save: Option<String> = "Path",
    } => |it| Traits::reading().on(&it.target).saving(&it.save),
    Click("click", "Click", Act, Anything, "Click and report what changed; no snapshot is needed after it.") {
        target: Option<Target> = "",
        at: Option<[f64; 2]> = "x,y in the last screenshot",
        offset: Option<[f64; 2]> = "x,y within the target",
        button: Option<Button> = "",
        count: Option<u32> = "",
        modifiers: Option<Modifiers> = "mod+shift",
        download: Option<String> = "Path to save the file to",
    } => |it| Traits::input().on(&it.target).downloading(&it.download),
    Fill("fill", "Fill in fields", Act, Anything, "Set text fields, editors, selects, comboboxes, checkboxes (true/false), radios, sliders, ISO dates. A JSON array sets a multi-select exactly. A value may hold {{secret:NAME}}.") {
        fields: Vec<Field> = "",
        submit: bool = "",
    } => |it| Traits { types: true, ..Traits::input().on(it.fields.iter().map(|field| &field.target)) },
    Keyboard("keyboard", "Keyboard", Act, Anything, "Type text or press keys.") {
        text: Option<String> = "",
        keys: Option<Chords> = "mod+a Backspace; mod is ctrl, or cmd on macOS",
        target: Option<Target> = "",
        repeat: Option<u32> = "",
        paste: bool = "Text at once",
        hold_ms: Option<u32> = "",
    } => |it| {
        let presses = it.keys.as_ref().map_or(0, |keys| keys.0.len() as u32).saturating_mul(it.repeat.unwrap_or(1));
        let pause = Duration::from_millis(it.hold_ms.unwrap_or_default().into()).saturating_mul(presses);
        Traits { types: true, pause, ..Traits::input().on(&it.target) }
    },
    Mouse("mouse", "Mouse", Act, Anything, "scroll with only a target scrolls to it. down holds the button until up.") {
        action: MouseAction = "",
        target: Option<Target> = "",
        at: Option<[f64; 2]> = "",
        to: Option<Target> = "",
        to_at: Option<[f64; 2]> = "",
        offset: Option<[f64; 2]> = "Within the target; in a drag, within to",
        path: Option<PointerPath> = "x0,y0,x1,y1,... to drag through",
        hold_ms: Option<u32> = "",
        button: Option<Button> = "",
        modifiers: Option<Modifiers> = "",
        direction: Option<Direction> = "",
        amount: Option<f64> = "Pixels",
    } => |it| {
        let points = it.path.as_ref().map_or(0, |path| path.0.len() as u32);
        let pause = Duration::from_millis(it.hold_ms.unwrap_or_default().into()) + PATH_STEP * points;
        Traits { pause, ..Traits::input().on(it.target.iter().chain(&it.to)) }
    },
    Upload("upload", "Upload files", MoveFiles, Anything, "Give files to a file input, chooser button or drop zone.") {
        target: Target = "",
        paths: Vec<String> = "",
    } => |it| Traits { types: true, shows: Shows::Changes, uploads: &it.paths, ..Traits::changing().on([&it.target]) },
    Dialog("dialog", "Answer a dialog", Act, Anything, "Answer an alert, confirm, prompt or beforeunload.") {
        accept: Option<bool> = "",
        text: Option<String> = "",
    } => |_| Traits { in_dialog: InDialog::Answers, ..Traits::input() },
    Wait("wait", "Wait", Read, Harmlessly, "Wait for text, gone text, a target, a url (substring or /regex/) or ms.") {
        text: Option<TextPattern> = "",
        gone: Option<TextPattern> = "",
        target: Option<Target> = "",
        url: Option<TextPattern> = "",
        ms: Option<u32> = "",
        ask: Option<String> = "Show the user this request, e.g. to sign in",
    } => |it| {
        let pause = Duration::from_millis(it.ms.unwrap_or_default().into());
        let waiting = Traits { acts: false, shows: Shows::Changes, pause, ..Traits::changing().on(&it.target) };
        // The person may be passing through any site.
        let handing_over = Traits { hands_over: true, acts: true, needs: Needs::LivePage, in_dialog: InDialog::Works, ..waiting.clone() };
        if it.ask.is_some() { handing_over } else { waiting }
    },
    Evaluate("evaluate", "Run JavaScript", RunScript, Anything, "Run JavaScript in the page; returns JSON. The target is `element`.") {
        script: String = "",
        target: Option<Target> = "",
        save: Option<String> = "Path",
    } => |it| Traits { turns_page: true, ..Traits::changing().on(&it.target).saving(&it.save) },
    Inspect("inspect", "Logs and details", Read, Anything, "Logs of the tab, or an element's attributes, styles and box.") {
        what: Subject = "",
        pattern: Option<TextPattern> = "",
        target: Option<Target> = "",
        id: Option<u32> = "One request, with bodies",
        limit: Option<u32> = "",
        clear: bool = "",
    } => |it| {
        // The logs are kept outside the page.
        let in_dialog = if it.what == Subject::Element || it.id.is_some() { InDialog::Refused } else { InDialog::Works };
        Traits { needs: Needs::LivePage, in_dialog, ..Traits::looking().on(&it.target) }
    },
    Viewport("viewport", "Emulate a device", Read, Harmlessly, "Emulate a device, size or color scheme.") {
        device: Option<String> = "iphone-14, ipad-mini, laptop, ... or reset",
        width: Option<u32> = "",
        height: Option<u32> = "",
        color_scheme: Option<ColorScheme> = "",
        window: bool = "Resize your own window",
    } => |_| Traits::changing(),
    Record("record", "Record", Read, Anything, "Save this session's actions as a GIF, or as a replayable flow (which needs no start).") {
        action: Option<RecordAction> = "",
        format: Option<RecordFormat> = "",
        save: Option<String> = "Path",
        watermark: Option<String> = "",
    } => |it| Traits { save: it.save.as_deref(), ..Traits::on_session() },
    Batch("batch", "Several steps", RunScript, Anything, "Run several tools in one call, stopping at the first error. repeat goes round until a target is gone or disabled.") {
        steps: Vec<Step> = "",
        repeat: Option<u32> = "",
    } => |_| Traits { changes_page: true, acts: true, ..Traits::on_session() },
    ;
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

    SavedPrompts("prompts", "Saved prompts", Read, Nothing, "The user's saved prompts.") {
        name: Option<String> = "Only this one",
    } => |_| Traits::on_session(),

    Pool("pool", "Pool of tabs", Read, Harmlessly, "This session's tabs, who holds the others, and who waits for one.") {
        queue: bool = "Join the queue if no tab is free",
    } => |_| Traits::on_session(),
}
