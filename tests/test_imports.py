import grimp


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("engine", "pages", exclude_type_checking_imports=True, cache_dir=None)
    circles = [
        (module, *chain)
        for module in graph.modules
        for imported in graph.find_modules_directly_imported_by(module)
        if (chain := graph.find_shortest_chain(imported, module))
    ]
    assert not circles
