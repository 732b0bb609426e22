package e2e

import (
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// With mcpServerVariable set, the test binary is an MCP server with that many tools.
// With its namespace, the first one's name is longer than any gateway allows.
const (
	mcpServerVariable = "PATCHBAY_TEST_MCP_SERVER"
	mcpTool           = "look_up_the_current_stock_level_of_a_part_in_the_main_warehouse"
	mcpDescription    = "Reports how many of a part are in stock."
)

// awkwardTools returns as many more tools as mcpServerVariable asks for beyond the one. The last has a recursive schema.
func awkwardTools() (tools string) {
	count, _ := strconv.Atoi(os.Getenv(mcpServerVariable))
	for i := 2; i <= count; i++ {
		name, schema := fmt.Sprint("shelf_", i), `{"type":"object","properties":{"part":{"type":"string"}}}`
		if i == count {
			name, schema = "sub_assemblies", `{"type":"object","properties":{"part":{"type":"string"},"tree":{"$ref":"#/$defs/node"}},`+
				`"$defs":{"node":{"type":"object","properties":{"children":{"type":"array","items":{"$ref":"#/$defs/node"}}}}}}`
		}
		tools += fmt.Sprintf(`,{"name":%q,"description":"Counts.","annotations":{"readOnlyHint":true},"inputSchema":%s}`, name, schema)
	}
	return tools
}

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
				`"inputSchema":{"type":"object","properties":{"part":{"type":"string"}},"required":["part"]}}%s]}`, mcpTool, mcpDescription, awkwardTools())
		case request.Method == "tools/call":
			answer = fmt.Sprintf(`"result":{"content":[{"type":"text","text":%q}]}`, "42 of "+params.Arguments.Part+", says "+params.Name)
		}
		fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, answer)
	}
}
