-- An author's session in Neovim, for test_lsp_protocol.py. It mends, renames and formats, and prints what it saw.
local PATIENCE = 300000
local util = vim.lsp.util

local function await(condition)
    assert(vim.wait(PATIENCE, condition, 5), "the server did not answer")
end

local function ask(method, parameters)
    local _, response = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, parameters, PATIENCE))
    return assert(response.result, vim.inspect(response))
end

local function at(pattern, more)
    assert(vim.fn.search(pattern, "cw") > 0, pattern)
    return vim.tbl_extend("force", util.make_position_params(), more or {})
end

local function session()
    local seen = {}
    await(function() return #vim.diagnostic.get(0) > 0 end)
    local problem = vim.diagnostic.get(0)[1]
    seen.marked = vim.fn.getline(problem.lnum + 1):sub(problem.col + 1, problem.end_col)

    at("crwod")
    local range = vim.tbl_extend("force", util.make_range_params(), {context = {diagnostics = {}}})
    util.apply_workspace_edit(ask("codeAction", range)[1].edit, "utf-16")
    await(function() return #vim.diagnostic.get(0) == 0 end)

    seen.hover = vim.split(ask("hover", at("doubled(\\zscrowd")).contents.value, "\n")[2]
    seen.fields = vim.tbl_map(function(item) return item.label end, ask("completion", at("orc\\.\\zshealth")).items)
    util.apply_workspace_edit(ask("rename", at("Strike", {newName = "Smite"})), "utf-16")
    util.apply_text_edits(ask("formatting", util.make_formatting_params()), vim.api.nvim_get_current_buf(), "utf-16")
    vim.cmd("silent wall")

    util.jump_to_location(ask("definition", at("Hurt"))[1], "utf-16")
    seen.definition = {vim.fn.expand("%:t"), vim.fn.getline(".")}
    io.stdout:write(vim.json.encode(seen))
end

local passed, reason = xpcall(session, debug.traceback)
io.stderr:write(reason or "")
vim.cmd(passed and "qall!" or "cquit")
