//! Stands in for Chrome on Windows. It notes how it was started, runs the native host, answers each call as an
//! extension would, and ends when its debugging pipe closes.

use std::fs::{self, File, OpenOptions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::windows::io::FromRawHandle;
use std::process::{Command, Stdio};
use std::{env, io, thread};

const STATUS: &str =
    r#"{"type":"status","version":1,"extension_version":"0","install_id":"i","browser_name":"stand-in","launched":true}"#;

fn main() -> io::Result<()> {
    let arguments: Vec<String> = env::args().collect();
    let handles = arguments.iter().find_map(|it| it.strip_prefix("--remote-debugging-io-pipes=")).expect("the pipes");
    let input: usize = handles.split(',').next().and_then(|it| it.parse().ok()).expect("a handle");
    // SAFETY: the launcher passed this handle on for us to own.
    let mut pipe = BufReader::new(unsafe { File::from_raw_handle(input as _) });
    let mut first = Vec::new();
    pipe.read_until(0, &mut first)?;
    let notes = env::current_exe()?.with_file_name("starts.txt");
    let note = format!("{} {}\n", arguments.join(" "), String::from_utf8_lossy(&first));
    OpenOptions::new().create(true).append(true).open(notes)?.write_all(note.as_bytes())?;
    thread::spawn(play_extension);
    pipe.read_to_end(&mut first).map(drop)
}

fn play_extension() -> io::Result<()> {
    let script = fs::read_to_string(env::current_exe()?.with_file_name("host.txt"))?;
    let mut host = Command::new("cmd");
    host.args(["/c", &script, "chrome-extension://stand-in/"]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut host = host.spawn()?;
    let (mut to_host, mut from_host) = (host.stdin.take().expect("piped"), host.stdout.take().expect("piped"));
    let mut send = |json: &str| to_host.write_all(&[&(json.len() as u32).to_le_bytes(), json.as_bytes()].concat());
    send(STATUS)?;
    loop {
        let mut length = [0; 4];
        from_host.read_exact(&mut length)?;
        let mut message = vec![0; u32::from_le_bytes(length) as usize];
        from_host.read_exact(&mut message)?;
        if let Some(rest) = String::from_utf8_lossy(&message).strip_prefix(r#"{"type":"tool_request","id":"#) {
            let id = rest.split(',').next().unwrap_or_default();
            send(&format!(r#"{{"type":"tool_response","id":{id},"result":{{"content":{{"parts":[{{"did":"Stood in."}}]}}}}}}"#))?;
        }
    }
}
