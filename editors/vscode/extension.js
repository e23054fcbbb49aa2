const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const server = { command: workspace.getConfiguration("rulewright").get("command"), args: ["lsp"] };
  client = new LanguageClient("rulewright", "Rulewright", server, {
    documentSelector: [
      { language: "rulewright", scheme: "file" },
      { language: "rulewright", scheme: "untitled" },
    ],
    synchronize: { fileEvents: workspace.createFileSystemWatcher("**/*.kb") },
  });
  return client.start();
};

exports.deactivate = () => client?.stop();
