import { api, ApiError, hasStatus, toJson, type Schemas } from "../api";
import type { Definition } from "../graph/definition";

type Draft = Schemas["Draft"];
type Change = (definition: Definition) => Definition;

export interface SessionState {
  /** What the server last said. */
  draft: Draft;
  /** What is shown: the draft's definition with the changes that are not saved yet. */
  definition: Definition;
  /** The YAML that was typed, if that was the last change. */
  text?: string;
  unsaved: boolean;
  /** Why the last save failed. With status 409, someone else was quicker. */
  failure?: ApiError;
  /** Someone else's changes have replaced what was shown. */
  overtaken: boolean;
  /** Counts the changes that did not come from a form, after which what was read for the forms is out of date. */
  generation: number;
  past: Definition[];
  future: Definition[];
}

const saveAfter = 400;
/** Changes to one thing that follow each other within this time are undone together. */
const oneStroke = 1500;
const undoDepth = 200;

const definitionOf = (draft: Draft) => draft.definition as Definition;

/**
 * One person's editing of one draft. What is typed shows at once and is saved a moment
 * later. Calls go out one at a time, since each must name the revision that the last gave.
 */
export class DraftSession {
  private state: SessionState;
  private readonly listeners = new Set<() => void>();
  private readonly path: { key: string };
  private changes: Change[] = [];
  private textUnsaved = false;
  private stroke = { topic: "", at: 0 };
  private queue: Promise<unknown> = Promise.resolve();
  private timer?: ReturnType<typeof setTimeout>;

  constructor(draft: Draft) {
    this.path = { key: draft.key };
    this.state = {
      draft,
      definition: definitionOf(draft),
      unsaved: false,
      overtaken: false,
      generation: 0,
      past: [],
      future: [],
    };
  }

  readonly read = () => this.state;

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** Changes settings. The topic says what they are of. */
  change(topic: string, change: Change) {
    this.remember(topic);
    this.changes.push(change);
    this.set({ definition: change(this.state.definition), text: undefined });
    this.saveSoon();
  }

  /** Replaces all by a workflow file. */
  type(text: string) {
    this.remember("the file");
    this.textUnsaved = true;
    this.set({ text });
    this.saveSoon();
  }

  /** Changes the graph, which the server does, so that references follow. */
  edit(edit: Omit<Schemas["EditRequest"], "revision">): Promise<Draft> {
    return this.withRevision(async (revision) => {
      const draft = await api.post("/v1/workflows/{key}/draft/edits", { path: this.path, body: { ...edit, revision } });
      this.remember();
      this.adopt(draft);
      return draft;
    });
  }

  /** Makes a call that replaces the draft, such as publishing it, and reads what is there afterwards. */
  replace<Result>(call: (revision: string) => Promise<Result>): Promise<Result> {
    return this.withRevision(async (revision) => {
      const result = await call(revision);
      const draft = await this.fetch();
      if (toJson(draft.definition) !== toJson(this.state.draft.definition)) this.remember();
      this.adopt(draft);
      return result;
    });
  }

  readonly undo = () => this.travel("past", "future");
  readonly redo = () => this.travel("future", "past");

  /** Resolves once the server has all changes. */
  readonly save = () => this.inTurn(() => this.flush());

  /** Looks for someone else's changes, or tries again a save that did not reach the server. */
  readonly check = () =>
    this.inTurn(async () => {
      const { unsaved, failure } = this.state;
      if (!unsaved) await this.catchUp();
      else if (failure && failure.status !== 409 && failure.status !== 422) await this.flush();
    }).catch(() => undefined); // the state tells of a failed save, and a failed look is repeated

  /** Gives up the unsaved changes for what the server has. */
  readonly abandon = () =>
    this.inTurn(async () => {
      const draft = await this.fetch();
      [this.changes, this.textUnsaved] = [[], false];
      if (draft.revision !== this.state.draft.revision) this.set({ past: [], future: [] });
      this.adopt(draft);
    });

  /** Saves what is shown over someone else's changes. */
  readonly insist = () =>
    this.inTurn(async () => {
      this.set({ draft: await this.fetch() });
      await this.flush();
    });

  readonly acknowledge = () => this.set({ overtaken: false });

  private set(next: Partial<SessionState>) {
    this.state = { ...this.state, ...next, unsaved: this.changes.length > 0 || this.textUnsaved };
    this.listeners.forEach((listener) => listener());
  }

  private inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    const result = this.queue.then(call);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private withRevision<Result>(call: (revision: string) => Promise<Result>): Promise<Result> {
    return this.inTurn(async () => {
      await this.flush();
      try {
        return await call(this.state.draft.revision);
      } catch (error) {
        if (hasStatus(error, 409)) await this.catchUp();
        throw error;
      }
    });
  }

  private fetch() {
    return api.get("/v1/workflows/{key}/draft", { path: this.path });
  }

  private async catchUp() {
    const draft = await this.fetch();
    // If typing has begun meanwhile, its save meets the conflict.
    if (this.state.unsaved) return;
    if (draft.revision === this.state.draft.revision) {
      if (draft.current !== this.state.draft.current) this.set({ draft });
      return;
    }
    // Undoing from here would silently take their changes back.
    this.set({ overtaken: true, past: [], future: [] });
    this.adopt(draft);
  }

  private adopt(draft: Draft) {
    const definition = this.changes.reduce((changed, change) => change(changed), definitionOf(draft));
    const text = this.textUnsaved ? this.state.text : undefined;
    this.set({ draft, definition, text, failure: undefined, generation: this.state.generation + 1 });
  }

  private remember(topic = "") {
    const { past, definition } = this.state;
    const continued = topic !== "" && topic === this.stroke.topic && Date.now() - this.stroke.at < oneStroke;
    this.stroke = { topic, at: Date.now() };
    if (!continued && past.at(-1) !== definition)
      this.set({ past: [...past.slice(-undoDepth), definition], future: [] });
  }

  private travel(from: "past" | "future", to: "past" | "future") {
    this.inTurn(async () => {
      const { definition, generation, [from]: source, [to]: target } = this.state;
      const next = source.at(-1);
      if (!next) return;
      [this.changes, this.textUnsaved, this.stroke.topic] = [[() => next], false, ""];
      this.set({
        definition: next,
        text: undefined,
        generation: generation + 1,
        [from]: source.slice(0, -1),
        [to]: [...target, definition],
      });
      await this.flush();
    }).catch(() => undefined); // the state tells of it
  }

  private saveSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.save().catch(() => undefined), saveAfter);
  }

  private async flush() {
    while (this.state.unsaved) {
      const {
        draft: { revision },
        definition,
        text,
      } = this.state;
      const [typed, count] = [this.textUnsaved, this.changes.length];
      let draft;
      try {
        const file = typed ? text : toJson(definition);
        draft = await api.put("/v1/workflows/{key}/draft", { path: this.path, query: { revision }, text: file });
      } catch (error) {
        this.set({ failure: error instanceof ApiError ? error : new ApiError(0, String(error)) });
        throw error;
      }
      this.changes = this.changes.slice(count);
      if (typed) this.textUnsaved = this.state.text !== text;
      // The server's spelling of what a form holds, such as 1m30s for 90s, would rewrite it under the cursor.
      this.set({ draft, failure: undefined, ...(typed && { definition: definitionOf(draft) }) });
    }
  }
}
