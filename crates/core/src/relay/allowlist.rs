//! The commands that reach a tab. Whatever is not here is refused, so a command that the browser gains later is too.

use super::message::CdpError;

/// How far a command reaches, which decides what it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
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

const ALLOWED: &[(&str, Scope, &str)] = &[
    ("Accessibility", Scope::Setup, "disable enable"),
    (
        "Accessibility",
        Scope::Content,
        "getAXNodeAndAncestors getChildAXNodes getFullAXTree getPartialAXTree getRootAXNode queryAXTree",
    ),
    ("Animation", Scope::Setup, "disable enable getPlaybackRate setPlaybackRate"),
    ("Audits", Scope::Setup, "disable enable"),
    ("CSS", Scope::Setup, "disable enable"),
    (
        "CSS",
        Scope::Content,
        "forcePseudoState getBackgroundColors getComputedStyleForNode getInlineStylesForNode getMatchedStylesForNode \
         getMediaQueries getPlatformFontsForNode startRuleUsageTracking stopRuleUsageTracking takeCoverageDelta",
    ),
    // A page can include any site's style sheets and scripts, but not read them.
    ("CSS", Scope::Profile, "getStyleSheetText"),
    ("DOM", Scope::Setup, "disable discardSearchResults enable"),
    (
        "DOM",
        Scope::Content,
        "describeNode focus getAttributes getBoxModel getContentQuads getDocument getFlattenedDocument getFrameOwner \
         getNodeForLocation getOuterHTML getSearchResults performSearch pushNodesByBackendIdsToFrontend querySelector \
         querySelectorAll removeAttribute removeNode requestChildNodes requestNode resolveNode scrollIntoViewIfNeeded \
         setAttributeValue setNodeValue setOuterHTML",
    ),
    ("DOMDebugger", Scope::Content, "getEventListeners"),
    ("DOMSnapshot", Scope::Setup, "disable enable"),
    ("DOMSnapshot", Scope::Content, "captureSnapshot"),
    // Enough for coverage. A breakpoint could stop in an extension's world and run a script there.
    ("Debugger", Scope::Setup, "disable enable resume setSkipAllPauses"),
    ("Debugger", Scope::Profile, "getScriptSource"),
    (
        "Emulation",
        Scope::Setup,
        "clearDeviceMetricsOverride clearGeolocationOverride clearIdleOverride setAutoDarkModeOverride setCPUThrottlingRate \
         setDefaultBackgroundColorOverride setDeviceMetricsOverride setEmitTouchEventsForMouse setEmulatedMedia \
         setEmulatedVisionDeficiency setFocusEmulationEnabled setGeolocationOverride setIdleOverride setLocaleOverride \
         setPageScaleFactor setScriptExecutionDisabled setScrollbarsHidden setTimezoneOverride setTouchEmulationEnabled \
         setUserAgentOverride",
    ),
    ("Fetch", Scope::Setup, "disable enable"),
    (
        "Fetch",
        Scope::Tab,
        "continueRequest continueResponse continueWithAuth failRequest fulfillRequest getResponseBody takeResponseBodyAsStream",
    ),
    ("HeapProfiler", Scope::Setup, "collectGarbage"),
    ("IO", Scope::Setup, "close read"),
    ("Input", Scope::Setup, "cancelDragging setInterceptDrags"),
    (
        "Input",
        Scope::Screen,
        "dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent imeSetComposition insertText \
         synthesizePinchGesture synthesizeScrollGesture synthesizeTapGesture",
    ),
    ("Inspector", Scope::Setup, "disable enable"),
    ("Log", Scope::Setup, "clear disable enable"),
    (
        "Network",
        Scope::Setup,
        "disable emulateNetworkConditions emulateNetworkConditionsByRule enable overrideNetworkState setBlockedURLs \
         setBypassServiceWorker setCacheDisabled setExtraHTTPHeaders setUserAgentOverride",
    ),
    ("Network", Scope::Content, "getRequestPostData getResponseBody streamResourceContent"),
    ("Network", Scope::Profile, "clearBrowserCache"),
    (
        "Page",
        Scope::Setup,
        "addScriptToEvaluateOnNewDocument createIsolatedWorld disable enable getFrameTree getLayoutMetrics getResourceTree \
         removeScriptToEvaluateOnNewDocument screencastFrameAck setBypassCSP setFontFamilies setFontSizes \
         setInterceptFileChooserDialog setLifecycleEventsEnabled stopScreencast",
    ),
    (
        "Page",
        Scope::Tab,
        "bringToFront close getNavigationHistory handleJavaScriptDialog navigate navigateToHistoryEntry stopLoading",
    ),
    ("Page", Scope::Content, "reload setDocumentContent"),
    ("Page", Scope::Screen, "captureScreenshot captureSnapshot printToPDF startScreencast"),
    ("Performance", Scope::Setup, "disable enable getMetrics"),
    (
        "Runtime",
        Scope::Setup,
        "addBinding disable discardConsoleEntries enable getHeapUsage releaseObject releaseObjectGroup removeBinding \
         runIfWaitingForDebugger",
    ),
    ("Runtime", Scope::Content, "awaitPromise callFunctionOn evaluate getExceptionDetails getProperties queryObjects"),
];

pub fn reach(method: &str) -> Result<Scope, CdpError> {
    let (domain, name) = method.split_once('.').unwrap_or_default();
    let lists = |(listed, _, names): &&(&str, Scope, &str)| *listed == domain && names.split(' ').any(|it| it == name);
    ALLOWED.iter().find(lists).map(|(_, reach, _)| *reach).ok_or_else(|| refusal(method))
}

/// Whether the command can do something in the page, and does not only look, listen or answer.
pub fn acts(method: &str) -> bool {
    let (domain, name) = method.split_once('.').unwrap_or_default();
    match domain {
        "Input" => reach(method).is_ok_and(|reach| reach == Scope::Screen),
        "Runtime" => matches!(name, "evaluate" | "callFunctionOn"),
        "DOM" => name == "focus" || name.starts_with("set") || name.starts_with("remove"),
        "Page" => matches!(name, "navigate" | "navigateToHistoryEntry" | "reload" | "setDocumentContent" | "close"),
        _ => false,
    }
}

fn refusal(method: &str) -> CdpError {
    let reason = match method {
        "Target.createBrowserContext" => "an extension cannot make browser contexts. Open pages in the default one",
        "DOM.setFileInputFiles" => {
            "local files are withheld. Pass the file's bytes to the page, or use the upload tool"
        }
        _ if method.starts_with("Profiler.") => {
            "the browser keeps its profiler from extensions. The audit tool saves a trace"
        }
        _ => "only commands that stay inside this client's own tabs are relayed",
    };
    let method = tabreins_protocol::quote::shortened(method, 80);
    CdpError::unsupported(format!("'{method}' wasn't found in the Tabreins relay: {reason}."))
}
