import "./styles/base.css";
import "./styles/parts.css";
import "./styles/pages.css";

import { render } from "preact";

import { keepRevoking } from "./api/revoking";
import { App } from "./app";

keepRevoking();
render(<App />, document.body);
