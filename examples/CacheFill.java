import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;

/// A workload that allocates, and so meets collections and page faults:
/// `./cyclescope measure examples/CacheFill.java --html slow.html`
public class CacheFill implements IntSupplier {
    private final Map<Integer, byte[]> cache = new HashMap<>();
    private int request;

    @Override
    public int getAsInt() {
        cache.put(request++ % 50_000, new byte[1024]);
        return cache.size();
    }
}
