package troth.worker;

/** Turns one value into another, perhaps by running the user's code. */
interface Convert {
    Convert SAME = value -> value;

    Object apply(Object value) throws Exception;
}
