use proptest::{prelude::*, test_runner::RngSeed};
use tabreins_protocol::{ErrorCode, Ref, Role, Target, target::TargetStep};

#[test]
fn targets_as_models_write_them_mean_the_clean_form() {
    for (written, clean) in [
        (" REF_3 ", "ref_3"),
        ("[ref_3]", "ref_3"),
        ("ref=ref_3", "ref_3"),
        (r#"button "Save" [ref_3]"#, "ref_3"),
        (r#"+ textbox "Email" [ref_4] value="a >> [ref_9]" required"#, "ref_4"),
        ("checkbox [ref_6] (checked)", "ref_6"),
        (r#"button "Press [ref_1] now""#, r#"button "Press [ref_1] now""#),
        ("Button 'Don't save'", r#"button "Don't save""#),
        ("button “Save”", r#"button "Save""#),
        (r#"link "The "best" mug""#, r#"link "The \"best\" mug""#),
        ("button Save draft", r#"button "Save draft""#),
        (r#"role=button[name="Save"]"#, r#"button "Save""#),
        (r#"heading "Cart" level=1"#, r#"heading "Cart""#),
        (r#"image "Logo""#, r#"img "Logo""#),
        ("Searchbox", "searchbox"),
        ("dialog>>button", "dialog >> button"),
        ("Search", "text=Search"),
        ("Don't save", "text=Don't save"),
        (r#"text "Already a member?""#, "text=Already a member?"),
        (r#""Sign in""#, "text=Sign in"),
        ("TEXT = 'Sign in'", "text=Sign in"),
        ("text=Next >>", r#"text="Next >>""#),
        ("#cart > .row", "css=#cart > .row"),
        ("input[name=q]", "css=input[name=q]"),
        (r#"css=a[title=">>"] >> text=Go"#, r#"css=a[title=">>"] >> text=Go"#),
        (r#"row "a >> b">>button 'Delete'"#, r#"row "a >> b" >> button "Delete""#),
    ] {
        assert_eq!(written.parse::<Target>().map(String::from).as_deref(), Ok(clean), "{written}");
    }
}

#[test]
fn a_broken_target_is_refused_with_its_cause() {
    for (written, cause) in [
        ("  ", "names nothing"),
        ("css=", "no selector"),
        ("ref_x", "not a whole ref"),
        (r#"buton "Save""#, "nearest is button"),
        (r#"button "Save"#, "no closing quote"),
        ("xpath=//a", "XPath"),
    ] {
        let error = written.parse::<Target>().unwrap_err();
        assert_eq!(error.code, ErrorCode::InvalidArgument);
        assert!(error.message.contains(cause), "{written}: {error}");
    }
    assert_eq!("x".repeat(5000).parse::<Target>().unwrap_err().code, ErrorCode::TooLarge);
}

#[test]
fn the_first_ref_is_found_at_any_step() {
    assert_eq!("dialog >> ref_7 >> ref_8".parse::<Target>().unwrap().first_ref(), Some(Ref(7)));
    assert_eq!("dialog".parse::<Target>().unwrap().first_ref(), None);
}

const AWKWARD_TEXT: &str = r#"(>>|\[ref_1\]|text=|button|["'“”\\ \n=(]|\PC){0,12}"#;

fn step() -> impl Strategy<Value = TargetStep> {
    let role =
        proptest::sample::select(Role::ALL).prop_filter("text has a form of its own", |role| *role != Role::Text);
    prop_oneof![
        any::<u32>().prop_map(|number| TargetStep::Ref(Ref(number))),
        (role, proptest::option::of(AWKWARD_TEXT)).prop_map(|(role, name)| TargetStep::Role { role, name }),
        AWKWARD_TEXT.prop_filter("blank", |words| !words.trim().is_empty()).prop_map(TargetStep::Text),
        r#"[a-z#.]{1,5}( > [a-z]{1,4})?(\[a="[>a]{0,3}"\])?"#.prop_map(TargetStep::Css),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_printed_target_parses_to_itself(first in step(), inner in proptest::collection::vec(step(), 0..3)) {
        let target = inner.into_iter().fold(Target::from(first), Target::then);
        prop_assert_eq!(target.to_string().parse(), Ok(target));
    }

    #[test]
    fn any_text_is_parsed_or_refused_on_one_line(text in AWKWARD_TEXT) {
        let printed = text.parse::<Target>().map_or_else(|error| error.to_string(), String::from);
        prop_assert!(!printed.contains('\n'));
    }
}
