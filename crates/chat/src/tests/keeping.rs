//! What a conversation keeps through a retry, a failed share and a quit, and how its files and steps are named.

use serde_json::{Value, json};
use tabreins_protocol::{Outcome, Part};

use crate::{
    conversation::{Block, ChatEntry, ChatToolCall, Conversation, Notice, ToolOutput},
    export::file_name,
    files::{FoundFile, free_name},
};

fn with_call(conversation: &mut Conversation, name: &str, arguments: Value, output: ToolOutput) -> ChatToolCall {
    let (name, arguments, output) = (name.into(), arguments.to_string(), Some(output));
    let call = ChatToolCall { name, arguments, output, ..ChatToolCall::default() };
    conversation.entries.push(ChatEntry::Reply(vec![Block::Call(call.clone())]));
    call
}

#[test]
fn an_answer_counts_again_if_trying_again_gives_none() {
    let (mut conversation, answer) = (Conversation::default(), vec![Block::Text("First.".into())]);
    conversation.say("Ask".into());
    conversation.entries.push(ChatEntry::Reply(answer.clone()));
    for _ in 0..2 {
        conversation.rewind();
        assert_eq!(conversation.entries[1], ChatEntry::EarlierAnswer(answer.clone()));
        conversation.conclude("Half".into(), Some(Notice::Stopped));
        assert_eq!(conversation.entries[1], ChatEntry::Reply(answer.clone()));
    }
    assert_eq!(conversation.entries.len(), 5);
}

#[test]
fn a_released_chat_that_ends_on_a_failed_share_holds_its_message_back() {
    let entries = json!([{"message": {"text": "Sum up", "page": null}}, {"notice": {"not_shared": "no_tab"}}]);
    let mut conversation: Conversation = serde_json::from_value(json!({"entries": entries})).unwrap();
    conversation.conclude(String::new(), None);
    assert_eq!(conversation.entries[0], ChatEntry::Unsent { text: "Sum up".into(), files: Vec::new() });
    conversation.rewind();
    assert!(matches!(&conversation.entries[..], [ChatEntry::Message { text, .. }] if text == "Sum up"));
}

#[test]
fn a_table_that_grows_over_several_calls_is_one_file() {
    let rows = |header: &str, row: &str| {
        let (text, first_rows) = (format!("{header}\n{row}\n"), Some(format!("{header}\n")));
        Part::TextToAppend { path: "out/t.csv".into(), text, first_rows, has_header: true }
    };
    let mut conversation = Conversation::default();
    for parts in [vec![rows("a", "1"), rows("a", "2")], vec![rows("b", "9")], vec![rows("a", "3")]] {
        let is_other_table = parts == [rows("b", "9")];
        let output = conversation.output_of(Outcome { parts, ..Outcome::default() });
        assert_eq!(output.failed, is_other_table);
        with_call(&mut conversation, "read", json!({}), output);
    }
    assert_eq!(conversation.calls().flat_map(|call| &call.output).flat_map(|output| &output.files).count(), 1);
    let Ok(FoundFile::Saved(file)) = conversation.file("t.csv") else { panic!("the file is gone") };
    assert_eq!((file.data.decode().unwrap(), file.mime.as_str()), (b"a\n1\n2\n3\n".to_vec(), "text/csv"));
}

#[test]
fn a_step_is_named_by_what_the_person_sees() {
    let said = |text: &str| ToolOutput { text: text.into(), ..ToolOutput::default() };
    let mut conversation = Conversation::default();
    with_call(&mut conversation, "snapshot", json!({}), said("row \"Mug\"\n  button \"Say \\\"hi\\\"\" [ref_4]"));
    for (tool, arguments, result, action, subject) in [
        ("click", json!({"target": "ref_4"}), "", "click", "Say \"hi\""),
        ("click", json!({"target": "css=#buy"}), "[tab 1]\nClicked button \"Buy\" [ref_9].", "click", "Buy"),
        ("click", json!({"at": [1, 2]}), "Clicked generic [ref_7] at [1, 2].", "click", ""),
        ("navigate", json!({"url": "https://me:pw@www.shop.test/a?b"}), "", "open", "shop.test"),
        ("read", json!({"format": "csv", "save": "out/t.csv"}), "", "save", "t.csv"),
        ("hall__ring_bell", json!({}), "", "tool", "hall: ring bell"),
    ] {
        let call = with_call(&mut conversation, tool, arguments, said(result));
        let steps = conversation.steps_of(&call);
        assert_eq!((steps[0].action, steps[0].subject.as_str()), (action, subject));
    }
}

#[test]
fn files_get_names_that_can_be_saved_and_told_apart() {
    assert_eq!([file_name("../Q3: who paid?"), file_name("…")], ["Q3 who paid.md", "chat.md"]);
    assert!(file_name(&"語".repeat(80)).len() < 255);
    assert_eq!(free_name("cv.pdf", |name| ["cv.pdf", "cv (2).pdf"].contains(&name)), "cv (3).pdf");
}
