//! Which controls count as risky: in each language, and on the labelled controls of real applications.

use serde::Deserialize;
use tabreins_page::risk::{Control, Field, FieldKind, risk_of_question};
use tabreins_protocol::guards::Risk;

/// Model-labelled. `tests/bench/controls/` says how they were collected.
const LABELLED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/labelled-controls.jsonl");

#[derive(Deserialize)]
struct Labelled {
    app: String,
    risky: bool,
    /// It is from pages that were first collected after the rules were last changed.
    held_out: bool,
    control: Control,
}

/// The shares of the risky controls and of the others that are asked about.
fn score(held_out: bool) -> (f64, f64) {
    let lines = std::fs::read_to_string(LABELLED).expect("the labelled controls");
    let all = lines.lines().map(|line| serde_json::from_str::<Labelled>(line).expect("a labelled control"));
    let half: Vec<_> = all.filter(|it| it.held_out == held_out).collect();
    let share = |risky: bool| {
        let (asked, passed): (Vec<_>, Vec<_>) =
            half.iter().filter(|it| it.risky == risky).partition(|it| it.control.risk().is_some());
        for Labelled { app, control, .. } in if risky { &passed } else { &asked } {
            println!(
                "  wrong: {app} {} {:?} under {:?}: {:?}",
                control.role,
                control.name,
                control.title,
                control.risk()
            );
        }
        println!(
            "{} of {} {} controls are asked about",
            asked.len(),
            asked.len() + passed.len(),
            if risky { "risky" } else { "other" }
        );
        asked.len() as f64 / (asked.len() + passed.len()) as f64
    };
    (share(true), share(false))
}

#[test]
fn the_controls_for_tuning_are_judged_well() {
    let (caught, needless) = score(false);
    assert!(caught >= 0.95 && needless <= 0.03, "{caught} {needless}");
}

/// The bounds are today's figures, which `docs/internals/performance.md` gives.
/// The aim is that of the test above.
#[test]
fn the_held_out_controls_are_judged_no_worse() {
    let (caught, needless) = score(true);
    assert!(caught >= 0.70 && needless <= 0.04, "{caught} {needless}");
}

fn button(name: &str) -> Control {
    Control { role: "button".into(), name: name.into(), ..Control::default() }
}

fn assert_all(names: &str, expected: Option<Risk>, control: impl Fn(&str) -> Control) {
    let judged = names.split('|').map(|name| (name.trim(), control(name.trim()).risk()));
    assert_eq!(judged.filter(|(_, risk)| *risk != expected).collect::<Vec<_>>(), [], "expected {expected:?}");
}

#[test]
fn names_tell_in_seven_languages() {
    let kinds = [
        (
            Risk::Pay,
            "Pay $500 now|Transfer €20|Zahlungspflichtig bestellen|Comprar ahora|Passer la commande|Finalizar pedido|注文を確定する|今すぐ購入|12,000원 결제하기",
        ),
        (Risk::Send, "Send|Send invoice|Nachricht senden|Enviar mensaje|Envoyer|Enviar|送信する|메일 보내기"),
        (Risk::Publish, "Post|Save & publish|Jetzt veröffentlichen|Publicar|Publier l’article|Postar|投稿する|게시"),
        (
            Risk::Delete,
            "Yes, delete it|Cancel subscription|Delete label|Konto löschen|ELIMINAR|Supprimer|Excluir conta|アカウントを削除|삭제",
        ),
        (
            Risk::Access,
            "Transfer ownership|Make admin|Change password|Mitglied hinzufügen|Invitar|Partager|Tornar público|メンバーを招待|권한 변경",
        ),
    ];
    kinds.into_iter().for_each(|(risk, names)| assert_all(names, Some(risk), button));
    let harmless = "Cancel|Don’t delete|Sent|Orders|Order history|Payment methods|Remove from cart|Send to back|How to pay|Sign in|Reply|\
                    Show password|Nicht löschen|In den Warenkorb|Enviados|Éléments envoyés|Voltar|送信済み|購入履歴|削除しない|결제 내역|보낸 편지함";
    assert_all(harmless, None, button);
}

#[test]
fn a_link_that_is_a_title_is_no_command() {
    let link = |address: &'static str| {
        move |name: &str| Control { role: "link".into(), address: address.into(), ..button(name) }
    };
    assert_all("Remove the old price list|Send receipts weekly", None, link("/issues/12"));
    assert_all("Delete|Delete my account", Some(Risk::Delete), link("/account/end"));
}

#[test]
fn a_bland_button_is_judged_by_its_form_or_dialog() {
    let in_form = |fields: &'static [(FieldKind, &str, &str)]| {
        let field = |(kind, name, value): &(FieldKind, &str, &str)| Field {
            kind: *kind,
            name: (*name).into(),
            value: (*value).into(),
        };
        move |name: &str| Control { submits: true, fields: fields.iter().map(field).collect(), ..button(name) }
    };
    assert_all("Continue|Weiter|次へ|", Some(Risk::Pay), in_form(&[(FieldKind::Card, "Number", "")]));
    assert_all("Back|Cancel", None, in_form(&[(FieldKind::Card, "Number", "")]));
    assert_all("Next", Some(Risk::Pay), in_form(&[(FieldKind::Line, "IBAN", ""), (FieldKind::Line, "Betrag", "5")]));
    assert_all("Go", Some(Risk::Delete), in_form(&[(FieldKind::Choice, "Action", "Delete selected books")]));
    assert_all("Save", Some(Risk::Access), in_form(&[(FieldKind::Line, "Forward all mail to", "a@b.example")]));
    assert_all("Save", None, in_form(&[(FieldKind::Line, "Title", "Delete everything")]));

    let in_dialog =
        |prose: &'static str| move |name: &str| Control { in_dialog: true, prose: prose.into(), ..button(name) };
    assert_all("OK|Yes|Oui|はい", Some(Risk::Delete), in_dialog("The folder will be deleted."));
    assert_all("No|Close", None, in_dialog("The folder will be deleted."));
    assert_all("OK|Accept", None, in_dialog("We share data with partners, and send you offers."));
}

#[test]
fn a_question_is_judged_by_its_text() {
    let texts = [
        "Really transfer $50?",
        "Wirklich löschen?",
        "本当に送信しますか？",
        "정말 삭제하시겠습니까?",
        "Leave this page?",
    ];
    assert_eq!(
        texts.map(risk_of_question),
        [Some(Risk::Pay), Some(Risk::Delete), Some(Risk::Send), Some(Risk::Delete), None]
    );
}
