-- Starts `ges lsp` for scripts and catalogs, in Neovim 0.7 or later. Copy this to ~/.config/nvim/plugin/ges.lua.
local client
vim.api.nvim_create_autocmd({"BufRead", "BufNewFile"}, {
    pattern = {"*.ges", "*.gesd", "*.catalog"},
    callback = function()
        vim.bo.filetype = "ges"
        vim.bo.commentstring = "// %s"
        vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
        client = client or vim.lsp.start_client({
            name = "ges",
            cmd = {"ges", "lsp"},
            root_dir = vim.fn.getcwd(),
            on_exit = function() client = nil end,
        })
        if client then
            vim.lsp.buf_attach_client(0, client)
        end
    end,
})
