//! What a guard asks about.

use sycamore::prelude::*;
use tabreins_protocol::{
    guards::{Carrying, GuardQuestion, HeldWrite, RiskyAction, Way},
    outcome::Base64,
    screens::Reply,
};
use tabreins_webext::i18n::{message, text};

use super::{Answers, site_list, whole_text};

/// The details and the answers.
pub(super) fn body(answers: Answers, question: GuardQuestion, picture: Option<Base64>) -> (View, View) {
    let site = site_list(std::slice::from_ref(question.site()));
    let (details, buttons) = match question {
        GuardQuestion::Risky(action) => about_action(answers, action, picture),
        GuardQuestion::Script { .. } => {
            let buttons = answers.yes_or_no("answerSession", "answerDeny");
            (view! { p(class="hint") { (text("promptScriptDetail")) } }, buttons)
        }
        GuardQuestion::Write(HeldWrite { method, address, .. }) => {
            let (request, buttons) =
                (whole_text(format!("{method} {address}")), answers.yes_or_no("answerOnce", "answerDeny"));
            (view! { (request) p(class="hint") { (text("promptWriteDetail")) } }, buttons)
        }
        GuardQuestion::Carrying(carrying) => {
            (about_carrying(carrying), answers.yes_or_no("answerSession", "answerDeny"))
        }
    };
    (view! { (site) (details) }, buttons)
}

fn about_carrying(Carrying { from, way, text: carried, .. }: Carrying) -> View {
    let key = match way {
        Way::Load => "promptCarrying_load",
        Way::Type => "promptCarrying_type",
        Way::Upload => "promptCarrying_upload",
        Way::Script => "promptCarrying_script",
    };
    let (what, carried) = (message(key, &[&from.to_string()]), whole_text(carried));
    view! { p { (what) } (carried) p(class="hint") { (text("promptCarryingDetail")) } }
}

fn about_action(answers: Answers, action: RiskyAction, picture: Option<Base64>) -> (View, View) {
    let RiskyAction { control, context, values, may_be_remembered, .. } = action;
    let context = (!context.is_empty()).then(|| view! { small { (context) } });
    let picture = picture.map(|Base64(jpeg)| {
        let address = format!("data:image/jpeg;base64,{jpeg}");
        view! { img(class="marked", src=address, alt=text("promptPicture")) }
    });
    let row = |(name, value): (String, String)| view! { dt { (name) } dd { (value) } };
    let rows: Vec<View> = values.into_iter().map(row).collect();
    let values = (!rows.is_empty()).then(|| view! { dl(class="values", tabindex="0") { (rows) } });
    let remembers = create_signal(false);
    let remember = may_be_remembered.then(|| {
        view! { label(class="choice") { input(r#type="checkbox", bind:checked=remembers) (text("promptRemember")) } }
    });
    let deny = answers.button("answerDeny", "", || Reply::Deny);
    let allow =
        answers.button("answerAllow", "primary", move || if remembers.get() { Reply::Remember } else { Reply::Yes });
    let [context, picture, values, remember] = [context, picture, values, remember].map(Option::unwrap_or_default);
    let details = view! { p(class="quoted control") { strong { (control) } (context) } (values) (picture) };
    (details, view! { (remember) footer { (deny) (allow) } })
}
