package dev.cyclescope.internal.pt;

import dev.cyclescope.pt.PtConfig;
import java.util.BitSet;

/// The errata whose workaround would misread another processor's trace, with the family 6 models that have them.
///
/// BDM70, SKD010, APL11 and APL12 are not here. Each adds or drops a packet around a point where tracing starts,
/// which [Walker] accepts from any processor.
enum Erratum {
    /// The last branch before a transaction aborts may have a wrong target.
    BDM64(0x3d, 0x47, 0x4f, 0x56),
    /// An OVF may cut a CYC short after its first byte.
    SKD007(0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6),
    /// A VM entry that ends tracing may look like an interrupt before it.
    SKD022(
            0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6, 0x55, 0x6a, 0x6c, 0x8f, 0xcf, 0xad, 0xae, 0x66, 0x7d, 0x7e, 0x8c, 0x8d,
            0xa7, 0xa8, 0x97, 0x9a, 0xba, 0xb7, 0xbf, 0xc5, 0xc6, 0xb5, 0xaa, 0xac, 0xbd, 0xcc, 0xd5),
    /// A direct branch out of the address filter may leave TIP.PGD without its target.
    SKL014(0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6, 0x55, 0x6a, 0x6c, 0x66, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7, 0xa8),
    /// A PSB may displace a CYC and an MTC.
    SKL168(0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6),
    /// In a guest, a TMA may be corrupt and one byte too long.
    SKZ84(0x55, 0x6a, 0x6c, 0x8f, 0xcf, 0xad, 0xae);

    private static final int NOVA_LAKE_FAMILY = 18;
    private static final int DIAMOND_RAPIDS_FAMILY = 19;

    @SuppressWarnings("ImmutableEnumChecker")
    private final BitSet models = new BitSet();

    Erratum(int... models) {
        for (int model : models) {
            this.models.set(model);
        }
    }

    boolean affects(PtConfig config) {
        return switch (config.family()) {
            case 6 -> config.model() >= 0 && models.get(config.model());
            case NOVA_LAKE_FAMILY -> this == SKD022;
            case DIAMOND_RAPIDS_FAMILY -> this == SKD022 || this == SKZ84;
            default -> false;
        };
    }
}
