// Which browser, and which kind of world, the probe runs in.

export const IN_FIREFOX = "mozInnerScreenX" in window;

export const hasExtensionApis = () => Boolean(globalThis.chrome?.runtime?.id);
export const IS_CONTENT_SCRIPT = hasExtensionApis();
