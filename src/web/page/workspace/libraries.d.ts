// podlab fetches these when it first serves the page, so the type checker has no copy of them.
declare module "@xterm/*";
declare module "@codemirror/*";
declare module "@lezer/*";
