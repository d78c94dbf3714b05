-- Neovim edits a file with accents and CRLF through `foreshock lsp`. `.ci/lsp.sh` runs it.

---@type string
local pack = assert(vim.env.PACK)
local WAIT_MS = 20000

---@param name string
---@param lines string[]
local function write(name, lines)
  local file = assert(io.open(pack .. "/" .. name, "wb"))
  file:write(table.concat(lines, "\r\n") .. "\r\n")
  file:close()
end

write("énergie.toml", { "# Déjà vu", '[stat."énergie"]' })
write("épée.toml", {
  "[unit.duellist]",
  'abilities = ["lunge"]',
  "[ability.lunge]",
  'aim = "unit"',
  'on_cast = [{ cue = "touché" }, { damage = "2 * source.énergei" }]',
})

vim.cmd.edit(vim.fn.fnameescape(pack .. "/épée.toml"))
assert(vim.bo.fileformat == "dos")
local id = assert(vim.lsp.start({ name = "foreshock", cmd = { vim.env.FORESHOCK, "lsp" }, root_dir = pack }))

---@param count integer
---@return vim.Diagnostic[]
local function wait_for_errors(count)
  local function errors()
    return vim.diagnostic.get(nil, { severity = vim.diagnostic.severity.ERROR })
  end
  assert(vim.wait(WAIT_MS, function() return #errors() == count end), vim.inspect(errors()))
  return errors()
end

--- Sends a request from where `word` starts on the last line.
---@param method string
---@param word string
---@param extra table?
local function ask(method, word, extra)
  local line = vim.fn.getline(5)
  vim.api.nvim_win_set_cursor(0, { 5, assert(line:find(word, 1, true)) - 1 })
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), extra or {})
  local answer = assert(vim.lsp.buf_request_sync(0, method, params, WAIT_MS))[id]
  return assert(answer.result, vim.inspect(answer))
end

-- A diagnostic inside a formula marks exactly the misspelt word.
local typo = wait_for_errors(1)[1]
assert(vim.fn.getline(typo.lnum + 1):sub(typo.col + 1, typo.end_col) == "énergei", vim.inspect(typo))

-- Completion offers the right word, and typing it clears the error.
local labels = vim.tbl_map(function(item) return item.label end, ask("textDocument/completion", "énergei"))
assert(vim.tbl_contains(labels, "énergie") and not vim.tbl_contains(labels, "lunge"), vim.inspect(labels))
vim.api.nvim_buf_set_text(0, typo.lnum, typo.col, typo.lnum, typo.end_col, { "énergie" })
wait_for_errors(0)

-- A jump goes to the other file.
local target = vim.lsp.util.locations_to_items(ask("textDocument/definition", "énergie"), "utf-16")[1]
assert(vim.endswith(target.filename, "/énergie.toml") and target.lnum == 2 and target.col == 8, vim.inspect(target))

-- A rename changes both files, keeps their line endings, and leaves a pack that loads.
vim.lsp.util.apply_workspace_edit(ask("textDocument/rename", "énergie", { newName = "vigour" }), "utf-16")
vim.cmd("silent wall")
assert(io.open(pack .. "/énergie.toml", "rb"):read("*a") == '# Déjà vu\r\n[stat."vigour"]\r\n')
assert(io.open(pack .. "/épée.toml", "rb"):read("*a"):find('source.vigour" }]\r\n', 1, true))
local said = vim.fn.system({ vim.env.FORESHOCK, "check", "--quiet", pack })
assert(vim.v.shell_error == 0, said)
print("Neovim: a diagnostic, a completion, a jump and a rename all work\n")
