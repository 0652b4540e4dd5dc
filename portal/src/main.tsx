import "./styles/base.css";
import "./styles/parts.css";
import "./styles/pages.css";
import "./styles/print.css";

import { render } from "preact";

import { watchConnection } from "./api/connection";
import { keepRevoking } from "./api/revoking";
import { App } from "./app";

void watchConnection();
keepRevoking();
render(<App />, document.body);
