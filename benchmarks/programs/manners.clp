; The same rules as manners.kb.

(deftemplate guest (slot name) (slot sex) (slot hobby))
(deftemplate last_seat (slot seat))
(deftemplate seating (slot id) (slot parent) (slot name) (slot seat) (slot copied))
(deftemplate context (slot state))
(deftemplate path (slot id) (slot name) (slot seat))
(deftemplate chosen (slot id) (slot name) (slot hobby))
(deftemplate counter (slot value))
(deftemplate result (slot name) (slot seat))

(defrule first_seat
  ?context <- (context (state start)) (guest (name ?name)) ?counter <- (counter (value ?c))
  =>
  (assert (seating (id ?c) (parent 0) (name ?name) (seat 1) (copied yes)) (path (id ?c) (name ?name) (seat 1)))
  (modify ?counter (value (+ ?c 1)))
  (modify ?context (state assign)))

(defrule next_seat
  ?context <- (context (state assign))
  (seating (id ?id) (name ?last) (seat ?seat) (copied yes))
  (guest (name ?last) (sex ?sex) (hobby ?hobby))
  (guest (name ?name) (sex ~?sex) (hobby ?hobby))
  ?counter <- (counter (value ?c))
  (not (path (id ?id) (name ?name)))
  (not (chosen (id ?id) (name ?name) (hobby ?hobby)))
  =>
  ; Changing the context first spares the network from matching each of the other changes.
  (modify ?context (state copy))
  (assert (seating (id ?c) (parent ?id) (name ?name) (seat (+ ?seat 1)) (copied no))
          (path (id ?c) (name ?name) (seat (+ ?seat 1)))
          (chosen (id ?id) (name ?name) (hobby ?hobby)))
  (modify ?counter (value (+ ?c 1))))

(defrule copy_path (declare (salience 1))
  (context (state copy))
  (seating (id ?id) (parent ?parent) (copied no))
  (path (id ?parent) (name ?name) (seat ?seat))
  (not (path (id ?id) (name ?name)))
  =>
  (assert (path (id ?id) (name ?name) (seat ?seat))))

(defrule path_done
  ?context <- (context (state copy)) ?seating <- (seating (copied no))
  =>
  (modify ?seating (copied yes))
  (modify ?context (state check)))

(defrule all_seated (declare (salience 1))
  ?context <- (context (state check)) (last_seat (seat ?last)) (seating (seat ?last))
  =>
  (modify ?context (state report)))

(defrule go_on
  ?context <- (context (state check))
  =>
  (modify ?context (state assign)))

(defrule report
  (context (state report)) (last_seat (seat ?last)) (seating (id ?id) (seat ?last))
  (path (id ?id) (name ?name) (seat ?seat))
  =>
  (assert (result (name ?name) (seat ?seat))))
