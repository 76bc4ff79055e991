//! All that a script can reach: the tools, `console`, timers and `vars`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rquickjs::function::{Opt, Rest};
use rquickjs::{Coerced, Ctx, Exception, Function, Object, Promise, Result, Value};
use tabreins_protocol::tools::{TOOLS, Tool};
use tabreins_protocol::{ErrorCode, limits, quote::shortened};
use tokio::sync::mpsc::UnboundedSender;

use crate::{Failure, Message, ToolCall, source};

/// About 8,000 tokens.
const LOGGED_CHARS: usize = 30_000;

pub struct OpenCall<'js> {
    pub resolve: Function<'js>,
    pub reject: Function<'js>,
    /// Made where the script called, so that its stack names that line.
    pub error: Exception<'js>,
    bytes: usize,
}

pub struct State<'js> {
    said: UnboundedSender<Message>,
    calls_made: usize,
    pub open_calls: BTreeMap<usize, OpenCall<'js>>,
    timers_made: u32,
    pub timers: BTreeMap<(Instant, u32), Function<'js>>,
    logged_chars: usize,
    /// A limit that was passed, which no `catch` undoes.
    pub fatal: Option<Failure>,
}

pub type Shared<'js> = Rc<RefCell<State<'js>>>;

impl<'js> State<'js> {
    pub fn new(said: UnboundedSender<Message>) -> Shared<'js> {
        let (calls_made, open_calls, timers_made, timers, logged_chars, fatal) = Default::default();
        Rc::new(RefCell::new(Self { said, calls_made, open_calls, timers_made, timers, logged_chars, fatal }))
    }

    /// The engine cannot see what is held here, and would take it for a leak.
    pub fn clear(&mut self) {
        self.open_calls.clear();
        self.timers.clear();
    }

    fn say(&self, message: Message) {
        // With nobody listening, the script is about to be interrupted.
        let _ = self.said.send(message);
    }
}

pub fn install<'js>(ctx: &Ctx<'js>, state: &Shared<'js>, vars: String, end: Rc<dyn Fn()>) -> Result<()> {
    let globals = ctx.globals();
    for tool in TOOLS.iter().filter(|tool| tool.name != "code") {
        let (state, end) = (state.clone(), end.clone());
        let call = move |ctx: Ctx<'js>, Rest(given): Rest<Value<'js>>| call(&ctx, &state, tool, given, &*end);
        globals.set(tool.name, Function::new(ctx.clone(), call)?.with_name(tool.name)?)?;
    }
    let (console, own) = (Object::new(ctx.clone())?, state.clone());
    let log = Function::new(ctx.clone(), move |ctx: Ctx<'js>, Rest(values): Rest<Value<'js>>| log(&ctx, &own, values))?;
    for name in ["log", "info", "debug", "warn", "error", "table", "dir"] {
        console.set(name, log.clone())?;
    }
    globals.set("console", console)?;

    let own = state.clone();
    let set_timer = move |work: Function<'js>, Opt(ms): Opt<Coerced<f64>>| {
        let delay = Duration::from_millis(ms.map_or(0, |ms| ms.0 as u64)).min(limits::LONGEST_CALL);
        let State { timers, timers_made, .. } = &mut *own.borrow_mut();
        *timers_made += 1;
        timers.insert((Instant::now() + delay, *timers_made), work);
        *timers_made
    };
    globals.set("setTimeout", Function::new(ctx.clone(), set_timer)?)?;
    let own = state.clone();
    let clear_timer = move |Opt(id): Opt<Coerced<f64>>| {
        own.borrow_mut().timers.retain(|(_, timer), _| id.is_none_or(|id| id.0 != f64::from(*timer)));
    };
    globals.set("clearTimeout", Function::new(ctx.clone(), clear_timer)?)?;
    globals.set("vars", ctx.json_parse(vars)?)
}

fn call<'js>(
    ctx: &Ctx<'js>,
    state: &Shared<'js>,
    tool: &'static Tool,
    given: Vec<Value<'js>>,
    end: &dyn Fn(),
) -> Result<Promise<'js>> {
    let json = match &given[..] {
        [] => None,
        [args] => ctx.json_stringify_replacer(args, Function::new(ctx.clone(), with_patterns))?,
        _ => return Err(Exception::throw_type(ctx, &format!("give {} its arguments as one object", tool.name))),
    };
    let json = json.map_or(Ok("{}".into()), |json| json.to_string())?;
    let args = serde_json::from_str(&json).map_err(|error| Exception::throw_type(ctx, &error.to_string()))?;
    // A lone value is the first argument, as in the shell.
    let args = match (args, tool.params().next()) {
        (value @ (serde_json::Value::String(_) | serde_json::Value::Array(_)), Some(first)) => {
            serde_json::json!({first.name: value})
        }
        (args, _) => args,
    };
    let (error, (promise, resolve, reject)) = (Exception::from_message(ctx.clone(), "")?, ctx.promise()?);
    let line = error.stack().as_deref().and_then(source::line_in);

    let state = &mut *state.borrow_mut();
    let open_bytes = json.len() + state.open_calls.values().map(|call| call.bytes).sum::<usize>();
    let refusal = match () {
        () if state.calls_made >= limits::SCRIPT_CALLS => "a script may make 1,000 calls. Do the rest in another.",
        () if open_bytes > limits::SCRIPT_MEMORY_BYTES => "the calls under way pass 64 MB. Await each in turn.",
        () => "",
    };
    if !refusal.is_empty() {
        state.fatal.get_or_insert(Failure { error: ErrorCode::TooLarge.with(refusal), line, call: None });
        end();
    } else if state.fatal.is_none() {
        state.calls_made += 1;
        state.open_calls.insert(state.calls_made, OpenCall { resolve, reject, error, bytes: json.len() });
        state.say(Message::Call(ToolCall { number: state.calls_made, tool: tool.name, args, line }));
    }
    Ok(promise)
}

/// JSON would give `{}` for a regular expression, which the tools take between slashes.
fn with_patterns<'js>(ctx: Ctx<'js>, _key: Value<'js>, value: Value<'js>) -> Result<Value<'js>> {
    let pattern: Value = ctx.globals().get("RegExp")?;
    match value.as_object().filter(|object| object.is_instance_of(&pattern)) {
        Some(object) => {
            let source: String = object.get("source")?;
            Ok(rquickjs::String::from_str(ctx, &format!("/{source}/"))?.into_value())
        }
        None => Ok(value),
    }
}

fn log<'js>(ctx: &Ctx<'js>, state: &Shared<'js>, values: Vec<Value<'js>>) {
    let Some(room) = LOGGED_CHARS.checked_sub(state.borrow().logged_chars) else { return };
    let line = Vec::from_iter(values.into_iter().map(|value| described(ctx, value))).join(" ");
    let state = &mut *state.borrow_mut();
    state.logged_chars += line.chars().count() + 1;
    state.say(Message::Log(shortened(&line, room)));
    if state.logged_chars > LOGGED_CHARS {
        state.say(Message::LogFull);
    }
}

/// Objects as JSON, where they have that form, and all else as text.
pub fn described<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> String {
    let json = (value.is_object() && !value.is_error()).then(|| json_of(ctx, value.clone()).map_err(|_| ctx.catch()));
    let text = || value.get::<Coerced<String>>().map(|text| text.0).map_err(|_| ctx.catch()).ok();
    json.and_then(|json| json.ok().flatten()).or_else(text).unwrap_or_else(|| value.type_name().to_owned())
}

/// JSON would give `{}` for a set or a map, and lose what it holds.
pub fn json_of<'js>(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Option<String>> {
    let with_collections = |ctx: Ctx<'js>, _key: Value<'js>, value: Value<'js>| -> Result<Value<'js>> {
        for (class, owner, method) in [("Set", "Array", "from"), ("Map", "Object", "fromEntries")] {
            let class: Value = ctx.globals().get(class)?;
            if value.as_object().is_some_and(|object| object.is_instance_of(&class)) {
                return ctx.globals().get::<_, Object>(owner)?.get::<_, Function>(method)?.call((value,));
            }
        }
        Ok(value)
    };
    let json = ctx.json_stringify_replacer(value, Function::new(ctx.clone(), with_collections))?;
    json.map(|json| json.to_string()).transpose()
}
