package dev.cyclescope.symbols;

/// The kernel, or one of its modules.
final class KernelImage extends Image {
    private final Kallsyms kallsyms;
    private final boolean module;

    KernelImage(String path, String name, Kallsyms kallsyms, boolean module) {
        super(path, name);
        this.kallsyms = kallsyms;
        this.module = module;
    }

    @Override
    Location locate(Mapping mapping, long address, long time) {
        return kallsyms.locate(mapping, address, module ? name() : "");
    }
}
