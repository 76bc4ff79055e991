//! The commands that reach a tab. Whatever is not here is refused, so a command that the browser gains later is too.

use super::message::Fault;

/// How far a command reaches, which decides what it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Listening, emulating and tidying up. Too frequent and too dull for the audit log.
    Setup,
    /// The tab, but nothing that its page holds.
    Tab,
    /// Every frame in the target's process.
    Content,
    /// Every frame in the tab: input lands in any of them, and a picture shows them all.
    Screen,
    /// The whole profile, so only where no site is withheld.
    Profile,
}

const ALLOWED: &[(&str, Reach, &str)] = &[
    ("Accessibility", Reach::Setup, "disable enable"),
    (
        "Accessibility",
        Reach::Content,
        "getAXNodeAndAncestors getChildAXNodes getFullAXTree getPartialAXTree getRootAXNode queryAXTree",
    ),
    ("Animation", Reach::Setup, "disable enable getPlaybackRate setPlaybackRate"),
    ("Audits", Reach::Setup, "disable enable"),
    ("CSS", Reach::Setup, "disable enable"),
    (
        "CSS",
        Reach::Content,
        "forcePseudoState getBackgroundColors getComputedStyleForNode getInlineStylesForNode getMatchedStylesForNode \
         getMediaQueries getPlatformFontsForNode startRuleUsageTracking stopRuleUsageTracking takeCoverageDelta",
    ),
    // A page can include any site's style sheets and scripts, but not read them.
    ("CSS", Reach::Profile, "getStyleSheetText"),
    ("DOM", Reach::Setup, "disable discardSearchResults enable"),
    (
        "DOM",
        Reach::Content,
        "describeNode focus getAttributes getBoxModel getContentQuads getDocument getFlattenedDocument getFrameOwner \
         getNodeForLocation getOuterHTML getSearchResults performSearch pushNodesByBackendIdsToFrontend querySelector \
         querySelectorAll removeAttribute removeNode requestChildNodes requestNode resolveNode scrollIntoViewIfNeeded \
         setAttributeValue setNodeValue setOuterHTML",
    ),
    ("DOMDebugger", Reach::Content, "getEventListeners"),
    ("DOMSnapshot", Reach::Setup, "disable enable"),
    ("DOMSnapshot", Reach::Content, "captureSnapshot"),
    // Enough for coverage. A breakpoint could stop in an extension's world and run a script there.
    ("Debugger", Reach::Setup, "disable enable resume setSkipAllPauses"),
    ("Debugger", Reach::Profile, "getScriptSource"),
    (
        "Emulation",
        Reach::Setup,
        "clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride setAutoDarkModeOverride setCPUThrottlingRate \
         setDefaultBackgroundColorOverride setDeviceMetricsOverride setEmitTouchEventsForMouse setEmulatedMedia \
         setEmulatedVisionDeficiency setFocusEmulationEnabled setGeolocationOverride setIdleOverride setLocaleOverride \
         setPageScaleFactor setScriptExecutionDisabled setScrollbarsHidden setTimezoneOverride setTouchEmulationEnabled \
         setUserAgentOverride",
    ),
    ("Fetch", Reach::Setup, "disable enable"),
    (
        "Fetch",
        Reach::Tab,
        "continueRequest continueResponse continueWithAuth failRequest fulfillRequest getResponseBody takeResponseBodyAsStream",
    ),
    ("HeapProfiler", Reach::Setup, "collectGarbage"),
    ("IO", Reach::Setup, "close read"),
    ("Input", Reach::Setup, "cancelDragging setInterceptDrags"),
    (
        "Input",
        Reach::Screen,
        "dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent imeSetComposition insertText \
         synthesizePinchGesture synthesizeScrollGesture synthesizeTapGesture",
    ),
    ("Inspector", Reach::Setup, "disable enable"),
    ("Log", Reach::Setup, "clear disable enable"),
    (
        "Network",
        Reach::Setup,
        "disable emulateNetworkConditions emulateNetworkConditionsByRule enable overrideNetworkState setBlockedURLs \
         setBypassServiceWorker setCacheDisabled setExtraHTTPHeaders setUserAgentOverride",
    ),
    ("Network", Reach::Content, "getRequestPostData getResponseBody streamResourceContent"),
    ("Network", Reach::Profile, "clearBrowserCache"),
    (
        "Page",
        Reach::Setup,
        "addScriptToEvaluateOnNewDocument createIsolatedWorld disable enable getFrameTree getLayoutMetrics getResourceTree \
         removeScriptToEvaluateOnNewDocument screencastFrameAck setBypassCSP setFontFamilies setFontSizes \
         setInterceptFileChooserDialog setLifecycleEventsEnabled stopScreencast",
    ),
    (
        "Page",
        Reach::Tab,
        "bringToFront close getNavigationHistory handleJavaScriptDialog navigate navigateToHistoryEntry stopLoading",
    ),
    ("Page", Reach::Content, "reload setDocumentContent"),
    ("Page", Reach::Screen, "captureScreenshot captureSnapshot printToPDF startScreencast"),
    ("Performance", Reach::Setup, "disable enable getMetrics"),
    ("Profiler", Reach::Setup, "disable enable"),
    ("Profiler", Reach::Content, "startPreciseCoverage stopPreciseCoverage takePreciseCoverage"),
    (
        "Runtime",
        Reach::Setup,
        "addBinding disable discardConsoleEntries enable getHeapUsage releaseObject releaseObjectGroup removeBinding \
         runIfWaitingForDebugger",
    ),
    ("Runtime", Reach::Content, "awaitPromise callFunctionOn evaluate getExceptionDetails getProperties queryObjects"),
];

pub fn reach(method: &str) -> Result<Reach, Fault> {
    let (domain, name) = method.split_once('.').unwrap_or_default();
    let lists = |(listed, _, names): &&(&str, Reach, &str)| *listed == domain && names.split(' ').any(|it| it == name);
    ALLOWED.iter().find(lists).map(|(_, reach, _)| *reach).ok_or_else(|| refusal(method))
}

/// Whether the command can do something in the page, and does not only look, listen or answer.
pub fn acts(method: &str) -> bool {
    let (domain, name) = method.split_once('.').unwrap_or_default();
    match domain {
        "Input" => reach(method).is_ok_and(|reach| reach == Reach::Screen),
        "Runtime" => matches!(name, "evaluate" | "callFunctionOn"),
        "DOM" => name == "focus" || name.starts_with("set") || name.starts_with("remove"),
        "Page" => matches!(name, "navigate" | "navigateToHistoryEntry" | "reload" | "setDocumentContent" | "close"),
        _ => false,
    }
}

fn refusal(method: &str) -> Fault {
    let reason = match method {
        "Target.createBrowserContext" => "an extension cannot make browser contexts. Open pages in the default one",
        "DOM.setFileInputFiles" => {
            "local files are withheld. Pass the file's bytes to the page, or use the upload tool"
        }
        _ => "only commands that stay inside this client's own tabs are relayed",
    };
    let method = tabreins_protocol::quote::shortened(method, 80);
    Fault::unsupported(format!("'{method}' wasn't found in the Tabreins relay: {reason}."))
}
