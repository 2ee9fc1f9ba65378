// What html.rs puts in the page. The scripts beside this file are joined into one, and share their names.

type Status = "FAIL" | "BLOCKED" | "INCONCLUSIVE" | "STALE" | "UNVERIFIED" | "PASS" | "NOT_APPLICABLE";
type Child = Node | string | false | undefined;

interface Verdict {
  status: Status;
  basis?: "proved" | "tested" | "assumed" | null;
}

interface Row extends Verdict {
  id: string;
  kind: string;
  name: string;
  file: string;
  line: number;
  target: string;
  origin: string;
  cases: number;
  message?: string;
  input?: string[];
  repeat?: string;
  notes?: string[];
  assumes?: string[];
  verification?: (Verdict & { kind: string; name?: string })[];
  also?: Row[];
  metrics?: Metric[];
  judgements?: { criterion: string; explanation: string }[];
  usage?: Usage;
}

interface Metric {
  name: string;
  bar: string | null;
  value: number | null;
  met: boolean | null;
  interval: [number, number] | null;
  worst: { line: number; value: number | null; row: object }[];
}

interface Usage {
  calls: number;
  replayed: number;
  cost: number | null;
}

interface Mutant {
  file: string;
  line: number;
  status: string;
  original: string;
  replacement: string;
}

interface Share {
  covered: number;
  total: number;
  gaps: { name: string; file: string; line: number }[];
}

interface Results {
  checks: Row[];
  diagnostics: { severity: string; message: string; file?: string; line?: number }[];
  notes?: string[];
  usage?: Usage;
  mutation?: { score: number | null; survived: number; mutants: Mutant[] };
  coverage?: {
    overall: number | null;
    rules: Share;
    branches: Share;
    files: { file: string; lines: Record<number, number> }[];
  };
}

interface Requirement extends Verdict {
  id: string;
  strength: string;
  text: string;
  checks: string[];
}

interface Decision {
  name: string;
  file: string;
  inputs: string[];
  rules: { name: string; line: number; when: string | null; then: string }[];
}

interface Flow {
  name: string;
  states: string[];
  starts: number[];
  arrows: [number, number][];
}

interface Specs {
  goals: string[];
  requirements: Requirement[];
  decisions: Decision[];
  flows: Flow[];
  files: { name: string; text: string }[];
}

interface Head {
  verdict: string;
  isClean: boolean;
  objections: string[];
  specs: Specs | null;
}
