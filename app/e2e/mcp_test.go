package e2e

import (
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// With mcpServerVariable set, the test binary is an MCP server with one tool.
// With its namespace, the tool's name is longer than any gateway allows.
const (
	mcpServerVariable = "PATCHBAY_TEST_MCP_SERVER"
	mcpTool           = "look_up_the_current_stock_level_of_a_part_in_the_main_warehouse"
	mcpDescription    = "Reports how many of a part are in stock."
)

func serveMCP(in io.Reader, out io.Writer) {
	for decoder := jsontext.NewDecoder(in); ; {
		var request struct {
			ID     jsontext.Value `json:"id"`
			Method string         `json:"method"`
			Params struct {
				ProtocolVersion string `json:"protocolVersion"`
				Name            string `json:"name"`
				Arguments       struct {
					Part string `json:"part"`
				} `json:"arguments"`
			} `json:"params"`
		}
		if json.UnmarshalDecode(decoder, &request) != nil {
			return
		}
		answer := `"error":{"code":-32601,"message":"no such method"}`
		switch params := request.Params; {
		case request.ID == nil:
			continue
		case request.Method == "initialize":
			answer = fmt.Sprintf(`"result":{"protocolVersion":%q,"capabilities":{"tools":{}},"serverInfo":{"name":"stock","version":"1"}}`, params.ProtocolVersion)
		case request.Method == "tools/list":
			answer = fmt.Sprintf(`"result":{"tools":[{"name":%q,"description":%q,"annotations":{"readOnlyHint":true},`+
				`"inputSchema":{"type":"object","properties":{"part":{"type":"string"}},"required":["part"]}}]}`, mcpTool, mcpDescription)
		case request.Method == "tools/call" && params.Name == mcpTool:
			answer = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, "42 of "+params.Arguments.Part)
		}
		fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)
	}
}
